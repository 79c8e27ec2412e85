#include "plugins/python/host.h"

#include <stdexcept>

namespace agon::python {

Answer::Answer(std::string reply) : reply_(std::move(reply)) {
  if (Take<uint8_t>() != 0) throw std::runtime_error(std::string(rest()));
}

std::string_view Answer::TakeBytes(size_t count) {
  if (count > rest().size()) throw std::runtime_error("an answer from Python is too short");
  const std::string_view bytes = rest().substr(0, count);
  taken_ += count;
  return bytes;
}

Answer Ask(Host& host, int game, Question question, std::span<const int32_t> actions,
           int32_t argument) {
  std::vector<int32_t> words = {game, static_cast<int32_t>(question), argument};
  words.insert(words.end(), actions.begin(), actions.end());
  return Answer(
      host.Exchange({reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes()}));
}

}  // namespace agon::python

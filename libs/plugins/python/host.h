#pragma once

// The rules of a game in Python are asked for by message, whether they run in a process of their
// own or in this one. python/agon/_host.py is the other end. A position is named by the actions
// that lead to it, so any host can answer any question, and a lost one costs only its cache.

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace agon::python {

// Raised with any change to the messages.
inline constexpr int kHostProtocol = 1;

// Each says what its argument is, if it has one, and what its answer holds. Numbers are in the
// machine's own form.
enum class Question : uint8_t {
  // The mover, or kNobody at the end; a count, and that many legal actions; and, as doubles,
  // chance's probabilities or the final returns.
  kPosition,
  kEncoding,
  // A byte that says whether the mover can win at once, and then the encoding.
  kWinningAction,
  kPicture,
  // Of the player that the argument names.
  kObservation,
  kInformationState,
  // The actions of a random game from here, which the argument seeds.
  kPlayOut,
  // For a world, whose seed is the argument: a byte that says whether the episode has ended; as
  // floats, the last rewards and the observations; and a byte for each action, if it is allowed.
  kStep,
};

// Threads may share one.
class Host {
 public:
  virtual ~Host() = default;

  // A reply is a byte that is 0 and then the answer, or 1 and then an error's text. Throws if
  // there is none.
  virtual std::string Exchange(std::string_view request) = 0;
};

// A reply that is read from the front. It throws if it is an error, or too short.
class Answer {
 public:
  explicit Answer(std::string reply);

  template <typename T>
  T Take() {
    T value{};
    TakeBytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <typename T>
  std::vector<T> Take(size_t count) {
    const std::string_view bytes = TakeBytes(count * sizeof(T));
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  std::string_view TakeBytes(size_t count);
  std::string_view rest() const { return std::string_view(reply_).substr(taken_); }

 private:
  std::string reply_;
  size_t taken_ = 0;
};

// `game` counts the host's games from 0.
Answer Ask(Host& host, int game, Question question, std::span<const int32_t> actions,
           int32_t argument = 0);

}  // namespace agon::python

#include "base/random.h"

#include "absl/strings/str_format.h"
#include "base/runtime.h"

namespace agon {

uint64_t DeriveSeed(uint64_t seed, std::string_view purpose, uint64_t counter) {
  uint64_t hash = Rng(seed).Next();
  for (const char letter : purpose) hash = Rng(hash ^ static_cast<uint8_t>(letter)).Next();
  return Rng(hash ^ Mix(counter)).Next();
}

std::string UniqueId() { return absl::StrFormat("%016x", Runtime::Current().Entropy()); }

}  // namespace agon

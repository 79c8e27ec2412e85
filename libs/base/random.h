#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "agon/rng.h"

namespace agon {

// An independent seed for the `counter`-th use of `seed` for `purpose`.
uint64_t DeriveSeed(uint64_t seed, std::string_view purpose, uint64_t counter = 0);

// Sixteen hex digits from the operating system's entropy. For names and secrets, never for results.
std::string UniqueId();

}  // namespace agon

#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace agon {

// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// SplitMix64. The distributions are written out because the standard library's differ between
// versions, and would change results.
class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(Mix(seed)) {}

  uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }

  // Uniform in [0, bound).
  uint64_t Below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // Uniform in (0, 1).
  double Uniform() { return (static_cast<double>(Next() >> 12) + 0.5) * 0x1p-52; }

  double Normal();
  double Gamma(double shape);

  // An index drawn in proportion to `weights`, of which at least one must be positive.
  size_t Weighted(std::span<const float> weights);

  template <typename T>
  void Shuffle(std::span<T> items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace agon

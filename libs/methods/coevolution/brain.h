#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "nn/small/small_network.h"

// The networks of predators and prey: an actor and a critic of two ReLU layers each, on the
// observation itself or on a core of layer normalisation and a GRU.

namespace agon::coevolution {

enum Side : uint8_t { kPrey, kPredator };
inline constexpr std::array<Side, 2> kSides = {kPrey, kPredator};
inline Side Other(Side side) { return side == kPrey ? kPredator : kPrey; }
inline std::string_view NameOf(Side side) { return side == kPrey ? "prey" : "predator"; }

// There is one object for each of the four, so their addresses compare.
struct BrainShape {
  static const BrainShape& Of(Side side, bool recurrent);

  Side side = kPrey;
  bool recurrent = false;
  std::shared_ptr<const SmallLayout> layout;

  int64_t size() const { return layout->size(); }
  std::string_view kind() const { return recurrent ? "recurrent" : "mlp"; }
};

struct Brain : SmallNetwork {
  const BrainShape* shape = nullptr;

  static Brain Of(const BrainShape& shape, Floats weights) {
    return {{shape.layout, std::move(weights)}, &shape};
  }
  static Brain Zeros(const BrainShape& shape) { return Of(shape, Floats(shape.size())); }
  static Brain Untrained(const BrainShape& shape, uint64_t seed) {
    return {SmallNetwork::Untrained(shape.layout, seed), &shape};
  }
};

}  // namespace agon::coevolution

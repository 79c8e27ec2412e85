#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "nn/small/small_network.h"

// The networks of predators and prey: an actor and a critic of two ReLU layers each, on the
// observation itself or on a core that ends in a GRU.

namespace agon::coevolution {

inline constexpr std::string_view kPredatorPreyGame = "predator_prey";

// In any other game, the first player and the second.
enum Side : uint8_t { kPrey, kPredator };
inline constexpr std::array<Side, 2> kSides = {kPrey, kPredator};
inline Side Other(Side side) { return side == kPrey ? kPredator : kPrey; }
inline std::string_view NameOf(Side side) { return side == kPrey ? "prey" : "predator"; }

// The kinds of brain. The last is for predators in the predator/prey world alone.
inline constexpr std::string_view kMlp = "mlp";
inline constexpr std::string_view kRecurrent = "recurrent";
inline constexpr std::string_view kTracking = "tracking";

// The part of a game that a brain is made for.
struct Role {
  static Role InArena(Side side);

  std::string game;
  int rules_version = 0;
  Side side = kPrey;
  int inputs = 0;
  int actions = 0;

  bool operator==(const Role&) const = default;
  bool in_arena() const { return game == kPredatorPreyGame; }
  bool Allows(std::string_view kind) const;
};

struct BrainShape {
  // The role must allow the kind.
  static BrainShape Of(Role role, std::string_view kind);
  static BrainShape InArena(Side side, std::string_view kind) {
    return Of(Role::InArena(side), kind);
  }

  Role role;
  std::string kind;
  std::shared_ptr<const SmallLayout> layout;

  bool operator==(const BrainShape& other) const {
    return role == other.role && kind == other.kind;
  }
  int64_t size() const { return layout->size(); }
  // Whether, when frozen, it takes its best action. Otherwise it samples its policy.
  bool greedy() const { return role.in_arena() && role.side == kPredator && kind != kTracking; }
};

struct Brain : SmallNetwork {
  BrainShape shape;

  static Brain Of(const BrainShape& shape, Floats weights) {
    return {{shape.layout, std::move(weights)}, shape};
  }
  static Brain Zeros(const BrainShape& shape) { return Of(shape, Floats(shape.size())); }
  static Brain Untrained(const BrainShape& shape, uint64_t seed);
};

}  // namespace agon::coevolution

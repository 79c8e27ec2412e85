#pragma once

// What each side observes. docs/predator-prey.md lists the values.

#include <array>
#include <span>

#include "games/predator_prey/arena.h"

namespace agon::predator_prey {

inline constexpr int kPreyInputs = 17;
inline constexpr int kPredatorInputs = 11;

// Where each of a predator's is.
enum PredatorInput : uint8_t {
  kOwnX,
  kOwnY,
  kNearestX,
  kNearestY,
  kHasNearest,
  kSecondX,
  kSecondY,
  kHasSecond,
  kDetectionRadius,
  kDamageRadius,
  kTimePassed
};

// One prey's smell, touch and short memory, for one episode.
class PreySenses {
 public:
  // To be called once a step, before the prey acts.
  std::array<float, kPreyInputs> Observe(const Arena& arena, int index);

 private:
  static constexpr int kMemorySteps = 30;

  // The two concentrations, their changes since the step before, and the displacement.
  enum Channel : uint8_t { kFood, kScent, kFoodChange, kScentChange, kMovedX, kMovedY };
  using Sample = std::array<float, 8>;

  Sample Remember(Sample now);
  float RememberAction(int action);

  // Rings, indexed by step.
  std::array<Sample, kMemorySteps> samples_{};
  std::array<int, kMemorySteps> actions_{};
  std::array<int, kPreyActions> action_counts_{};
  int step_ = 0;
};

// `prey` holds the living ones, in any order.
std::array<float, kPredatorInputs> ObserveAsPredator(const Rules& rules, Cell predator,
                                                     std::span<const Cell> prey, int step);

}  // namespace agon::predator_prey

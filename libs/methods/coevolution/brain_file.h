#pragma once

// Checkpoints of predators and prey. A file holds one side or both.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "methods/coevolution/brain.h"
#include "nn/checkpoint.h"

namespace agon::coevolution {

inline constexpr std::string_view kPredatorPreyGame = "predator_prey";

// A brain, with all that it needs to go on learning.
struct LearnedState {
  Brain brain;
  AdamState adam;
  // Those that it and its ancestors have learned from.
  int64_t episodes = 0;
};

struct BrainFile {
  std::array<std::optional<LearnedState>, kSides.size()> sides;
  TrainingHistory history;

  std::string Serialize() const;
  static absl::StatusOr<BrainFile> Parse(std::string_view bytes);
};

// The same for one side.
std::string SerializeBrain(LearnedState state);
absl::StatusOr<LearnedState> ParseBrain(std::string_view bytes, Side side);

}  // namespace agon::coevolution

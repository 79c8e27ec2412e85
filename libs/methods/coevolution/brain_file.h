#pragma once

// Checkpoints of predators and prey. A file holds one side or both, of one game.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "methods/coevolution/mixture.h"
#include "nn/checkpoint.h"

namespace agon::coevolution {

inline constexpr std::string_view kBrainFormat = "agon.predator_prey";

// A brain, with all that it needs to go on learning.
struct LearnedState {
  Brain brain;
  AdamState adam;
  // Those that it and its ancestors have learned from.
  int64_t episodes = 0;
};

struct BrainFile {
  // Of a mixture, its likeliest brain.
  std::array<std::optional<LearnedState>, kSides.size()> sides;
  // Empty for a side that has one brain.
  std::array<Mixture, kSides.size()> mixtures;
  TrainingHistory history;

  void Set(Mixture mixture);
  // How a side that the file holds plays.
  Mixture PolicyOf(Side side) const;
  // Of the first side that it holds.
  const Role& role() const;

  std::string Serialize() const;
  static absl::StatusOr<BrainFile> Parse(std::string_view bytes);
};

// The same for one side.
std::string SerializeBrain(LearnedState state);
std::string SerializeMixture(Mixture mixture);
absl::StatusOr<LearnedState> ParseBrain(std::string_view bytes, Side side);
absl::StatusOr<Mixture> ParseMixture(std::string_view bytes, Side side);

}  // namespace agon::coevolution

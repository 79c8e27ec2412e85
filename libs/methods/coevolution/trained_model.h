#pragma once

#include <memory>

#include "methods/coevolution/sided_game.h"
#include "play/contestant.h"

namespace agon::coevolution {

// It plays either side. Refuses a checkpoint that was made for another game, or lacks a side for
// which the config has a brain.
absl::StatusOr<std::unique_ptr<TrainedModel>> ReadTrainedModel(
    const Config& config, std::shared_ptr<const SidedGame> game, std::string_view checkpoint);

}  // namespace agon::coevolution

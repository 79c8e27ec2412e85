#pragma once

#include <memory>

#include "methods/coevolution/settings.h"
#include "play/contestant.h"

namespace agon::coevolution {

// It plays either side, with one prey, in the config's world. Refuses a file that lacks a side for
// which the config has a brain.
absl::StatusOr<std::unique_ptr<TrainedModel>> AsTrainedModel(const Config& config, BrainFile file);

}  // namespace agon::coevolution

#pragma once

#include <memory>

#include "methods/temporal/setup.h"
#include "play/contestant.h"

namespace agon::temporal {

// Each agent is a seat, and its return is what evaluations count.
std::unique_ptr<TrainedModel> AsTrainedModel(const Setup& setup, Profile profile);

}  // namespace agon::temporal

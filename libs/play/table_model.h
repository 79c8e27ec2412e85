#pragma once

#include "play/contestant.h"

namespace agon {

// It plays by the table. `game` is one with turns.
std::unique_ptr<TrainedModel> AsTrainedModel(std::shared_ptr<const TabularGame> game,
                                             PolicyTable table);

}  // namespace agon

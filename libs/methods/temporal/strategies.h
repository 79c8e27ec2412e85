#pragma once

#include "methods/temporal/setup.h"
#include "methods/world_episode.h"
#include "play/network_policy.h"

namespace agon::temporal {

using Strategies = PerAgent<Strategy>;

// As the agents play when they are evaluated. They point into `profile`, and are uniform if that is
// null.
Strategies StrategiesOf(const Profile* profile);

// Plays one whole episode.
Ending PlayEpisode(const TemporalGame& game, const Strategies& strategies, uint64_t seed);

// The same, and fills in all of `record` but its id, generation and model.
Ending PlayAndRecord(const Setup& setup, const Strategies& strategies, uint64_t seed,
                     v1::GameRecord& record);

}  // namespace agon::temporal

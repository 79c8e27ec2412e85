#pragma once

// What workers do with a profile. A null one is uniform play.

#include <span>
#include <stop_token>

#include "agon/v1/temporal.pb.h"
#include "methods/temporal/setup.h"

namespace agon::temporal {

// Plays each episode as the profile does, and again with agent i taken from deviations[i].
absl::StatusOr<TaskOutput> PlayDeviations(const v1::TemporalEpisodesTask& task, const Setup& setup,
                                          const Profile* profile,
                                          std::span<const Profile> deviations,
                                          const std::stop_token& stop);

// Plays each episode as the profile does, with each agent among uniform ones, and uniformly.
absl::StatusOr<TaskOutput> PlaySatisfaction(const v1::TemporalEpisodesTask& task,
                                            const Setup& setup, const Profile* profile,
                                            const std::stop_token& stop);

}  // namespace agon::temporal

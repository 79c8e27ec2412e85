#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agon/v1/temporal_config.pb.h"
#include "config/config_builder.h"
#include "methods/temporal/profile.h"
#include "schedule/task_handler.h"

namespace agon::temporal {

// What a config's game, objectives and network come to.
struct Setup {
  // The game's name, with the hash of its table if the config gives one.
  std::string name;
  TemporalGame game;
  ProfileShape shape;
  // What the learners are paid, and what evaluations count.
  Payment paid;
  Payment scored;

  // Also refuses a profile with other networks.
  absl::StatusOr<Profile> Parse(std::string_view checkpoint) const;

  // Empty if `artifact` is.
  absl::StatusOr<std::optional<Profile>> Load(const TaskContext& context,
                                              const std::string& artifact) const;
};

// Empty if it adds to `faults`.
std::optional<Setup> MakeSetup(const v1::TemporalConfig& config, std::vector<ConfigFault>& faults);

absl::StatusOr<Setup> MakeSetup(const v1::TemporalConfig& config);

// The keys from which a Setup is made, and no others.
v1::TemporalConfig SetupKeys(const v1::TemporalConfig& config);

// A Setup's world, without the work of compiling its objectives.
absl::StatusOr<std::shared_ptr<const World>> LoadWorldFor(const v1::TemporalConfig& config);

}  // namespace agon::temporal

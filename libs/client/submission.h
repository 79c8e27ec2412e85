#pragma once

// From a command's arguments to a new run.

#include <optional>
#include <string>
#include <vector>

#include "client/connection.h"
#include "config/config_builder.h"

namespace agon {

inline constexpr const char* kConfigHelp = "A YAML or JSON file, or a preset's name";
inline constexpr const char* kSetHelp =
    "KEY=VALUE, with a dotted key and a YAML value; may be repeated";

absl::StatusOr<v1::Config> LoadConfig(const std::string& name,
                                      const std::vector<std::string>& overrides);

// LoadConfig's two steps.
absl::StatusOr<ConfigBuilder> ReadConfig(const std::string& name);
absl::StatusOr<v1::Config> ResolveConfig(ConfigBuilder builder,
                                         const std::vector<std::string>& overrides,
                                         std::string_view initial_model = "");

// Refuses what a run would find to be too large only later. Memory is checked for a local run.
absl::Status CheckFeasible(const v1::Config& config, bool local);

// The bytes of a model that fits `config`; none if no model is named.
absl::StatusOr<std::string> ReadModelFor(const ClientOptions& options, const v1::Config& config,
                                         const std::optional<std::string>& model);

// Uploads `model`, unless it is empty, and the files that the config names, and creates the run.
absl::Status Submit(const RunPlace& place, v1::SubmitRunRequest request, const std::string& model);

// The coordinator through which a run can be resumed. Empty for a local run, unless its daemons are
// up and it is paused.
absl::StatusOr<std::string> CoordinatorOf(const RunPlace& place);

// A local run's new config must not ask for a device that is not here, or that its daemons, if they
// are up, were not started on.
absl::Status ApplyResume(Connection& connection, const RunPlace& place,
                         const v1::ResumeRunRequest& request, bool daemons_are_up);

}  // namespace agon

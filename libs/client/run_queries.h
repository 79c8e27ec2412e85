#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "client/connection.h"

namespace agon {

// Those of the cluster, or of the data folder.
absl::StatusOr<std::vector<std::string>> RunIds(const ClientOptions& options);

absl::StatusOr<v1::RunStatus> StatusOf(const ClientOptions& options, const std::string& name);

// The cluster's coordinator, or those of the live local runs.
absl::StatusOr<std::vector<RunPlace>> Clusters(const ClientOptions& options);

absl::StatusOr<v1::Config> ConfigOf(const ClientOptions& options, const std::string& name);

// The DifferingKeys of the runs' configs.
absl::StatusOr<std::vector<Json>> SettingsOfRuns(const ClientOptions& options,
                                                 const std::vector<std::string>& names);

// One row a trial. Its method chooses the columns after the first four.
absl::StatusOr<std::vector<Json>> ResultRows(const ClientOptions& options, const std::string& name);

}  // namespace agon

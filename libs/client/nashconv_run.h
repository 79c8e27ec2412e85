#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "client/launcher.h"

namespace agon {

// The fields of `agon nashconv --json`, for "uniform", a table or a model. A game that can be
// listed is measured here. For any other, the measurement is a run that does not train, so that
// workers share the work. It is removed afterwards.
absl::StatusOr<Json> MeasureNashConv(const ClientOptions& options, const std::string& game_name,
                                     std::vector<std::string> overrides, const std::string& policy,
                                     const DaemonOptions& daemons, RunWatcher& watcher);

}  // namespace agon

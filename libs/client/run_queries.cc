#include "client/run_queries.h"

#include "client/run_lock.h"
#include "config/render.h"
#include "methods/methods.h"
#include "schedule/run_status.h"
#include "store/run_directory.h"

namespace agon {

absl::StatusOr<std::vector<std::string>> RunIds(const ClientOptions& options) {
  if (options.coordinator.empty()) return ListRunIds(options.data_dir);
  std::vector<std::string> ids;
  AGON_ASSIGN_OR_RETURN(const RunPlace cluster, PlaceOf(options, ""));
  AGON_ASSIGN_OR_RETURN(const auto listing, ConnectUnlocked(cluster)->store().ListRuns());
  for (const auto& run : listing.runs()) ids.push_back(run.run_id());
  return ids;
}

absl::StatusOr<v1::RunStatus> StatusOf(const ClientOptions& options, const std::string& name) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(options, name, Access::kRead));
  return run.connection->Status(run.id);
}

absl::StatusOr<std::vector<RunPlace>> Clusters(const ClientOptions& options) {
  if (!options.coordinator.empty()) {
    AGON_ASSIGN_OR_RETURN(const RunPlace cluster, PlaceOf(options, ""));
    return std::vector{cluster};
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> ids, RunIds(options));
  std::vector<RunPlace> places;
  for (const std::string& id : ids) {
    const RunPlace place{.run_id = id, .data_dir = options.data_dir};
    if (RunLock::Holder(place.directory())) places.push_back(place);
  }
  return places;
}

absl::StatusOr<v1::Config> ConfigOf(const ClientOptions& options, const std::string& name) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(options, name, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  return snapshot.run().config();
}

absl::StatusOr<std::vector<Json>> SettingsOfRuns(const ClientOptions& options,
                                                 const std::vector<std::string>& names) {
  std::vector<v1::Config> configs;
  for (const std::string& name : names) {
    AGON_ASSIGN_OR_RETURN(configs.emplace_back(), ConfigOf(options, name));
  }
  return DifferingKeys(configs);
}

absl::StatusOr<std::vector<Json>> ResultRows(const ClientOptions& options,
                                             const std::string& name) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(options, name, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, run.connection->Status(run.id));
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(snapshot.run().config()));
  std::vector<Json> rows;
  for (int index = 0; index < snapshot.run().config().num_runs(); ++index) {
    const Trial trial{snapshot.run(), index};
    AGON_ASSIGN_OR_RETURN(
        const Standing standing,
        method->plan().Describe(trial, TrialAt(snapshot, index).record().state()));
    rows.push_back({{"run_id", run.id},
                    {"state", status.state()},
                    {"method", status.method()},
                    {"seed", trial.seed()}});
    rows.back().update(standing.figures);
  }
  return rows;
}

}  // namespace agon

#include "client/submission.h"

#include "client/local_devices.h"
#include "client/model_source.h"
#include "client/presets.h"
#include "client/run_lock.h"
#include "config/render.h"
#include "config/schema.h"
#include "methods/methods.h"
#include "schedule/run_admin.h"

namespace agon {
namespace {

absl::Status CheckFitsThisMachine(v1::Config config) {
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  AGON_ASSIGN_OR_RETURN(const LocalAgents agents, PlanLocalAgents(config));
  config.set_device(agents.device);
  return method->CheckFitsHere(config);
}

}  // namespace

absl::StatusOr<ConfigBuilder> ReadConfig(const std::string& name) {
  AGON_ASSIGN_OR_RETURN(const Path file, FindConfig(name));
  ConfigBuilder builder;
  builder.ReadFile(file);
  return builder;
}

absl::StatusOr<v1::Config> ResolveConfig(ConfigBuilder builder,
                                         const std::vector<std::string>& overrides,
                                         std::string_view initial_model) {
  for (const std::string& assignment : overrides) builder.Override(assignment);
  return AllMethods().ResolveNew(std::move(builder), initial_model);
}

absl::StatusOr<v1::Config> LoadConfig(const std::string& name,
                                      const std::vector<std::string>& overrides) {
  AGON_ASSIGN_OR_RETURN(ConfigBuilder builder, ReadConfig(name));
  return ResolveConfig(std::move(builder), overrides);
}

absl::Status CheckFeasible(const v1::Config& config, bool local) {
  if (local) AGON_RETURN_IF_ERROR(CheckFitsThisMachine(config));
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  return method->CheckMeasurable(config);
}

absl::StatusOr<std::string> ReadModelFor(const ClientOptions& options, const v1::Config& config,
                                         const std::optional<std::string>& model) {
  if (!model) return "";
  AGON_ASSIGN_OR_RETURN(ModelSource source, ReadModel(options, *model));
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  AGON_ASSIGN_OR_RETURN(const std::string files, method->PackFiles(config));
  AGON_RETURN_IF_ERROR(Annotate(method->CheckStartsFrom(config, source.bytes, files), *model));
  AGON_RETURN_IF_ERROR(Annotate(method->CheckModel(config, source.bytes), *model));
  return std::move(source.bytes);
}

absl::Status Submit(const RunPlace& place, v1::SubmitRunRequest request, const std::string& model) {
  AGON_RETURN_IF_ERROR(CheckRunId(place.run_id));
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(request.config()));
  AGON_ASSIGN_OR_RETURN(const std::string files, method->PackFiles(request.config()));
  const auto connection = ConnectUnlocked(place);
  request.set_run_id(place.run_id);
  AGON_ASSIGN_OR_RETURN(*request.mutable_rules(), method->Rules(request.config()));
  if (!model.empty()) {
    AGON_ASSIGN_OR_RETURN(*request.mutable_initial_model(), connection->store().Upload("", model));
  }
  if (!files.empty()) {
    AGON_ASSIGN_OR_RETURN(*request.mutable_packed_files(), connection->store().Upload("", files));
  }
  return connection->Submit(request);
}

absl::StatusOr<std::string> CoordinatorOf(const RunPlace& place) {
  if (!place.local()) return place.coordinator;
  std::string address = RunLock::Holder(place.directory()).value_or("");
  if (address.empty()) return address;
  const absl::StatusOr<v1::GetRunResponse> run = Dial(address, {})->store().GetRun(place.run_id);
  return run.ok() && run->run().state() == v1::RUN_STATE_PAUSED ? address : "";
}

absl::Status ApplyResume(Connection& connection, const RunPlace& place,
                         const v1::ResumeRunRequest& request, bool daemons_are_up) {
  if (place.local()) {
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse before, connection.store().GetRun(place.run_id));
    AGON_ASSIGN_OR_RETURN(const v1::Config config,
                          ResumedConfig(AllMethods(), before.run(), request, GameTrial::kPlay));
    if (!ChangedKeys(before.run().config(), config).empty()) {
      AGON_RETURN_IF_ERROR(CheckFeasible(config, /*local=*/true));
    } else if (!daemons_are_up && before.run().state() != v1::RUN_STATE_FINISHED) {
      AGON_RETURN_IF_ERROR(CheckFitsThisMachine(config));
    }
    if (daemons_are_up && config.device() != "auto" &&
        config.device() != before.run().config().device()) {
      return absl::InvalidArgumentError(
          "device cannot change while the run's daemons are up; stop its launcher first");
    }
  }
  return connection.Resume(request);
}

}  // namespace agon

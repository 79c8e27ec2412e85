#include "schedule/run_admin.h"

#include <set>

#include "absl/strings/str_join.h"
#include "base/random.h"
#include "base/retry.h"
#include "base/text.h"
#include "config/render.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

v1::ViewStep ConfigView(const v1::Config& config) {
  return ReplaceView("config.yaml", ConfigToYaml(config));
}

// Repeats a read-modify-write while another writer gets in between.
absl::Status RetryConflicts(const std::function<absl::Status()>& attempt) {
  absl::Status status = attempt();
  for (int i = 0; i < 10 && absl::IsAborted(status); ++i) status = attempt();
  return status;
}

absl::Status WrongState(const std::string& run_id, v1::RunState state) {
  return absl::FailedPreconditionError(absl::StrCat("run ", run_id, " is ", StateName(state)));
}

absl::Status CannotChange(std::string_view keys) {
  return absl::InvalidArgumentError(absl::StrCat(keys, " cannot change once a run has started"));
}

std::string NamesOf(const std::vector<KeyChange>& changes) {
  return absl::StrJoin(changes, ", ",
                       [](std::string* out, const KeyChange& change) { out->append(change.key); });
}

// The keys in which `file` differs from the file that the run was last given. If the run has not
// kept that, its config stands in.
std::vector<KeyChange> ChangesInFile(const v1::RunRecord& run, const v1::Config& file) {
  if (run.has_file_config()) return ChangedKeys(run.file_config(), file);
  return ChangesFromSettled(run.config(), file);
}

// A finished run that goes on has no result until it finishes again.
absl::Status SetResultAside(Store& store, v1::UpdateRunRequest& update) {
  AGON_ASSIGN_OR_RETURN(const std::string result, store.ReadView(update.run_id(), kResultView));
  *update.add_views() = ReplaceView("previous_result.json", result);
  *update.add_views() = RemoveView(kResultView);
  return absl::OkStatus();
}

// Whether any trial has tasks under `run`'s config, which every trial must be able to accept.
absl::StatusOr<bool> HasWork(const Method& method, const v1::RunRecord& run,
                             const v1::GetRunResponse& snapshot) {
  bool work = false;
  for (int index = 0; index < run.config().num_runs(); ++index) {
    const std::string& state = TrialAt(snapshot, index).record().state();
    AGON_RETURN_IF_ERROR(method.plan().CheckResumable({run, index}, state));
    if (work) continue;
    AGON_ASSIGN_OR_RETURN(const auto tasks, method.plan().Tasks({run, index}, state));
    work = !tasks.empty();
  }
  return work;
}

int64_t RevisionOf(const v1::StoredTrial& trial) { return trial.record().revision(); }

// Reads all that the trials will need, so that a loss shows before any work is done.
absl::Status CheckArtifacts(Store& store, const Plan& plan, const std::string& run_id,
                            const v1::GetRunResponse& snapshot) {
  std::set<std::string> faults;
  const auto read = [&](const v1::ReadRequest& request) {
    absl::Status status = store.Read(request, [](std::string_view) { return absl::OkStatus(); });
    if (IsTransient(status)) return status;
    if (!status.ok()) faults.emplace(status.message());
    return absl::OkStatus();
  };
  auto request = ForRun<v1::ReadRequest>(run_id);
  std::vector<std::string> hashes = InputsOf(snapshot.run());
  for (int index = 0; index < snapshot.run().config().num_runs(); ++index) {
    const v1::TrialRecord& trial = TrialAt(snapshot, index).record();
    hashes.insert(hashes.end(), trial.keep().begin(), trial.keep().end());
    AGON_ASSIGN_OR_RETURN(const Standing standing,
                          plan.Describe({snapshot.run(), index}, trial.state()));
    for (const std::string& path : standing.needed_links) {
      request.set_view(path);
      AGON_RETURN_IF_ERROR(read(request));
    }
  }
  for (const std::string& hash : hashes) {
    request.set_artifact(hash);
    AGON_RETURN_IF_ERROR(read(request));
  }
  if (faults.empty()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("run ", run_id, " cannot go on until these are restored:",
                                          "\n  ", absl::StrJoin(faults, "\n  ")));
}

}  // namespace

absl::Status RunAdmin::Submit(const v1::SubmitRunRequest& request) {
  v1::CreateRunRequest create;
  create.set_run_id(request.run_id());
  v1::RunRecord& run = *create.mutable_run();
  AGON_ASSIGN_OR_RETURN(
      *run.mutable_config(),
      methods_.Resolve(ConfigBuilder(request.config()), /*stored=*/nullptr, GameTrial::kSkip));
  AGON_ASSIGN_OR_RETURN(const Method* method, methods_.For(run.config()));
  AGON_ASSIGN_OR_RETURN(*run.mutable_rules(), method->Rules(run.config()));
  if (!request.rules().empty() && request.rules() != run.rules()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the cluster has the rules ", run.rules(), ", but the run is for version ",
                     request.rules(), "; start its daemons with the same game"));
  }
  std::string files;
  if (!request.packed_files().empty()) {
    AGON_ASSIGN_OR_RETURN(files, store_.Download("", request.packed_files()));
  }
  AGON_RETURN_IF_ERROR(method->CheckFiles(run.config(), files));
  if (!request.initial_model().empty()) {
    AGON_ASSIGN_OR_RETURN(const std::string model, store_.Download("", request.initial_model()));
    absl::Status fits = request.measure_only()
                            ? absl::OkStatus()
                            : method->CheckStartsFrom(run.config(), model, files);
    fits.Update(method->CheckModel(run.config(), model));
    AGON_RETURN_IF_ERROR(Annotate(fits, "the initial model"));
  }
  if (request.has_file_config()) *run.mutable_file_config() = request.file_config();
  run.set_packed_files(request.packed_files());
  run.set_initial_model(request.initial_model());
  run.set_measure_only(request.measure_only());
  run.set_uid(UniqueId());
  run.set_revision(1);
  run.set_state(v1::RUN_STATE_RUNNING);
  *create.add_views() = ConfigView(run.config());
  *create.add_views() = AppendView(kMetricsView, "");
  return store_.CreateRun(create).status();
}

absl::Status RunAdmin::Resume(const v1::ResumeRunRequest& request) {
  const std::string& run_id = request.run_id();
  return RetryConflicts([&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store_.GetRun(run_id));
    v1::RunRecord run = snapshot.run();
    if (run.state() == v1::RUN_STATE_CANCELLED) return WrongState(run_id, run.state());
    AGON_ASSIGN_OR_RETURN(const Method* method, methods_.For(run));
    AGON_ASSIGN_OR_RETURN(*run.mutable_config(),
                          ResumedConfig(methods_, snapshot.run(), request, GameTrial::kSkip));
    if (request.has_file_config()) *run.mutable_file_config() = request.file_config();
    AGON_ASSIGN_OR_RETURN(const bool work, HasWork(*method, run, snapshot));
    const bool finished = run.state() == v1::RUN_STATE_FINISHED;
    if (finished && !work) {
      const std::vector<KeyChange> changes = ChangedKeys(snapshot.run().config(), run.config());
      if (changes.empty()) return absl::OkStatus();
      return absl::InvalidArgumentError(
          absl::StrCat("run ", run_id, " is finished, so a change to ", NamesOf(changes),
                       " would have no effect; also give it more ", method->unit(),
                       ", or start a new run with --init-from"));
    }
    if (absl::Status status = CheckArtifacts(store_, method->plan(), run_id, snapshot);
        !status.ok()) {
      // A live run may have finished with one meanwhile.
      AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse later, store_.GetRun(run_id));
      if (std::ranges::equal(snapshot.trials(), later.trials(), {}, RevisionOf, RevisionOf)) {
        return status;
      }
    }
    run.set_state(v1::RUN_STATE_RUNNING);
    run.clear_reason();
    run.set_resumes(run.resumes() + 1);
    v1::UpdateRunRequest update = NextRevision(run_id, std::move(run));
    if (finished) AGON_RETURN_IF_ERROR(SetResultAside(store_, update));
    return store_.UpdateRun(update).status();
  });
}

absl::Status RunAdmin::Pause(const std::string& run_id) {
  return Halt(run_id, v1::RUN_STATE_PAUSED);
}

absl::Status RunAdmin::Cancel(const std::string& run_id) {
  return Halt(run_id, v1::RUN_STATE_CANCELLED);
}

absl::Status RunAdmin::Fail(const std::string& run_id, std::string_view reason) {
  return RetryConflicts([&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store_.GetRun(run_id));
    v1::RunRecord run = snapshot.run();
    if (run.state() != v1::RUN_STATE_RUNNING) return absl::OkStatus();
    run.set_state(v1::RUN_STATE_FAILED);
    run.set_reason(ToUtf8(reason));
    return store_.UpdateRun(NextRevision(run_id, std::move(run))).status();
  });
}

absl::Status RunAdmin::Halt(const std::string& run_id, v1::RunState state) {
  return RetryConflicts([&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store_.GetRun(run_id));
    v1::RunRecord run = snapshot.run();
    if (run.state() == state) return absl::OkStatus();
    const bool allowed = state == v1::RUN_STATE_PAUSED ? run.state() == v1::RUN_STATE_RUNNING
                                                       : run.state() != v1::RUN_STATE_FINISHED;
    if (!allowed) return WrongState(run_id, run.state());
    run.set_state(state);
    return store_.UpdateRun(NextRevision(run_id, std::move(run))).status();
  });
}

absl::StatusOr<v1::Config> ResumedConfig(const Methods& methods, const v1::RunRecord& run,
                                         const v1::ResumeRunRequest& request, GameTrial trial) {
  ConfigBuilder builder(run.config());
  const auto check_method = [&](const v1::Config& config) {
    if (MethodName(config) == MethodName(run.config())) return absl::OkStatus();
    return CannotChange(absl::StrCat("the method, ", MethodName(run.config()), ","));
  };
  if (request.has_file_config()) {
    AGON_RETURN_IF_ERROR(check_method(request.file_config()));
    for (const KeyChange& change : ChangesInFile(run, request.file_config())) {
      builder.Override(absl::StrCat(change.key, "=", change.value), "the changed config file");
    }
  }
  for (const std::string& assignment : request.overrides()) builder.Override(assignment);
  AGON_ASSIGN_OR_RETURN(v1::Config config,
                        methods.Resolve(std::move(builder), &run.config(), trial));
  AGON_RETURN_IF_ERROR(check_method(config));
  std::vector<KeyChange> refused = ChangedKeys(run.config(), config);
  std::erase_if(refused, [](const KeyChange& change) { return !change.fixed; });
  if (!refused.empty()) return CannotChange(NamesOf(refused));
  return config;
}

std::vector<KeyChange> ChangesFromSettled(const v1::Config& stored, const v1::Config& wanted) {
  std::vector<KeyChange> changes = ChangedKeys(stored, wanted);
  std::erase_if(changes, [](const KeyChange& change) {
    return (change.key == "device" && change.value == "auto") ||
           (change.key == "learner_threads" && change.value == "null");
  });
  return changes;
}

v1::UpdateRunRequest NextRevision(const std::string& run_id, v1::RunRecord run) {
  v1::UpdateRunRequest request;
  request.set_run_id(run_id);
  *request.add_views() = ConfigView(run.config());
  run.set_revision(run.revision() + 1);
  *request.mutable_run() = std::move(run);
  return request;
}

}  // namespace agon

// train, resume, check and keys.

#include <iostream>

#include "absl/time/clock.h"
#include "base/retry.h"
#include "base/stop.h"
#include "base/text.h"
#include "client/model_source.h"
#include "client/submission.h"
#include "config/render.h"
#include "methods/methods.h"
#include "spdlog/spdlog.h"
#include "store/run_directory.h"
#include "tools/cli/cli.h"
#include "tools/cli/launch.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct CheckArgs {
  std::string config;
  std::vector<std::string> overrides;
  bool json = false;
};

struct TrainArgs {
  std::string config;
  std::vector<std::string> overrides;
  std::optional<std::string> run_id;
  std::optional<std::string> init_from;
  bool go_on = false;
  LaunchOptions launch;
};

struct ResumeArgs {
  std::string run;
  std::vector<std::string> overrides;
  LaunchOptions launch;
  std::optional<v1::Config> file_config;
};

absl::Status Resume(const Globals& globals, const ResumeArgs& args) {
  AGON_RETURN_IF_ERROR(CheckLaunchOptions(globals, args.launch));
  AGON_ASSIGN_OR_RETURN(const RunPlace place, FindRun(globals, args.run));
  auto request = ForRun<v1::ResumeRunRequest>(place.run_id);
  for (const std::string& assignment : args.overrides) request.add_overrides(ToUtf8(assignment));
  if (args.file_config) *request.mutable_file_config() = *args.file_config;
  CatchStopSignals();
  AGON_ASSIGN_OR_RETURN(const ReadyRun run, ResumeRun(place, request, args.launch.workers));
  return Launch(run, args.launch);
}

// Repeats `call` while the cluster is away.
absl::Status OnceAnswered(const std::function<absl::Status()>& call) {
  absl::Status status = call();
  if (IsTransient(status)) spdlog::warn("waiting for {}", status.message());
  while (IsTransient(status) && !StopSignalReceived()) {
    absl::SleepFor(absl::Milliseconds(500));
    status = call();
  }
  return status;
}

absl::StatusOr<bool> RunExists(const RunPlace& place) {
  if (place.local()) return CheckRunId(place.run_id).ok() && IsRunDirectory(place.directory());
  absl::Status found =
      OnceAnswered([&] { return ConnectUnlocked(place)->store().GetRun(place.run_id).status(); });
  if (!found.ok() && !absl::IsNotFound(found)) return found;
  return found.ok();
}

absl::Status Train(const Globals& globals, const TrainArgs& args) {
  AGON_RETURN_IF_ERROR(CheckLaunchOptions(globals, args.launch));
  AGON_ASSIGN_OR_RETURN(const ConfigBuilder file, ReadConfig(args.config));
  const absl::StatusOr<v1::Config> written = file.Written();
  AGON_ASSIGN_OR_RETURN(RunPlace place,
                        PlaceOf(globals, args.run_id.value_or(DefaultRunId(args.config))));
  const auto resume = [&] {
    return Resume(globals, {place.run_id, args.overrides, args.launch, *written});
  };
  if (args.go_on && written.ok()) {
    CatchStopSignals();
    AGON_ASSIGN_OR_RETURN(const bool exists, RunExists(place));
    if (exists) return resume();
  }

  AGON_ASSIGN_OR_RETURN(const NewRun run,
                        PrepareRun(globals, file, args.overrides, args.init_from));
  CatchStopSignals();
  if (args.go_on) {
    const auto submit = [&] { return Submit(place, run.request, run.initial_model); };
    const absl::Status status = place.local() ? submit() : OnceAnswered(submit);
    if (absl::IsAlreadyExists(status) && RunExists(place).value_or(false)) return resume();
    AGON_RETURN_IF_ERROR(status);
  } else {
    AGON_ASSIGN_OR_RETURN(place, SubmitNewRun(globals, run, args.run_id, args.config));
  }
  AGON_ASSIGN_OR_RETURN(const ReadyRun ready, TakeUpNewRun(place));
  return Launch(ready, args.launch);
}

absl::Status Check(const Globals& /*globals*/, const CheckArgs& args) {
  AGON_ASSIGN_OR_RETURN(const v1::Config config, LoadConfig(args.config, args.overrides));
  v1::RunRecord run;
  *run.mutable_config() = config;
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  AGON_RETURN_IF_ERROR(method->PackFiles(config).status());
  AGON_RETURN_IF_ERROR(method->CheckMeasurable(config));
  AGON_ASSIGN_OR_RETURN(const Standing start, method->plan().Describe({run, 0}, ""));
  for (const std::string& warning : start.warnings) std::cerr << "warning: " << warning << '\n';
  if (args.json) {
    PrintJson(ToJson(config));
  } else {
    std::cout << ConfigToYaml(config);
  }
  return absl::OkStatus();
}

absl::Status Keys(const Globals& /*globals*/, const NoArgs& /*args*/) {
  std::cout << ConfigReference();
  return absl::OkStatus();
}

void AddLaunchOptions(Command& command, LaunchOptions& options) {
  AddWorkersOption(command, options.workers);
  command.Flag("--detach", options.detach, "Print the run's id and leave it training");
}

}  // namespace

void AddTrainingCommands(Cli& cli) {
  auto [train, train_args] = cli.Add("train", "Start a run, and follow it", Train);
  train.Text("CONFIG", train_args.config, kConfigHelp);
  train.Text("--run-id", train_args.run_id, "The new run's id; the config's name if not given");
  train.Repeated("--set", train_args.overrides, kSetHelp);
  train.Text("--init-from", train_args.init_from, "The first weights. " + ModelHelp());
  train.Flag("--continue", train_args.go_on,
             "Wait for the cluster and, if the run exists, resume it with what has changed");
  AddLaunchOptions(train, train_args.launch);

  auto [resume, resume_args] = cli.Add(
      "resume", "Continue a stopped, paused or failed run, or extend a finished one", Resume);
  resume.Text("RUN", resume_args.run, kRunHelp);
  resume.Repeated("--set", resume_args.overrides, kSetHelp);
  AddLaunchOptions(resume, resume_args.launch);

  auto [check, check_args] = cli.Add("check", "Validate a config, and print it resolved", Check);
  check.Text("CONFIG", check_args.config, kConfigHelp);
  check.Repeated("--set", check_args.overrides, kSetHelp);
  check.Flag("--json", check_args.json, kJsonHelp);

  cli.Add("keys", "List every config key", Keys);
}

}  // namespace agon

#include "tools/cli/launch.h"

#include <iostream>

#include "schedule/run_status.h"
#include "spdlog/spdlog.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"

namespace agon {
namespace {

std::string HowToResume(const RunPlace& place) {
  const bool by_id = !place.local() || place.data_dir == kDefaultDataDir;
  return ResumeCommand(by_id ? place.run_id : place.directory().string(), place.coordinator);
}

absl::Status ReportEnd(const RunPlace& place, const v1::RunStatus& status) {
  if (absl::Status end = RequireFinished(status); !end.ok()) {
    if (absl::IsCancelled(end)) return end;
    return {end.code(), absl::StrCat(end.message(), "\nTo continue it:\n  ", HowToResume(place))};
  }
  std::cout << "run " << place.run_id << " has finished: " << DescribeProgress(status) << '\n';
  for (const v1::TrialStatus& trial : status.trials()) {
    std::cout << "seed " << trial.seed() << ": " << trial.summary() << '\n';
  }
  // The run has finished whether or not its result can be read just now.
  const absl::StatusOr<std::string> text =
      place.local() ? ReadFile(place.directory() / kResultView)
                    : ConnectUnlocked(place)->store().ReadView(place.run_id, kResultView);
  Json result = Json::parse(text.value_or(""), nullptr, /*allow_exceptions=*/false);
  if (!result.is_object()) return absl::OkStatus();
  for (const Json& line : result["conclusions"]) std::cout << line.get<std::string>() << '\n';
  return absl::OkStatus();
}

// For a wait that has ended before the run did.
absl::Status ExplainStop(const ReadyRun& run, const absl::Status& cause) {
  if (run.lock) {
    return absl::CancelledError(absl::StrCat(cause.message(), ". The run has stopped; ",
                                             absl::IsNotFound(cause)
                                                 ? "resume it where it is now"
                                                 : "to continue it:\n  " + HowToResume(run.place)));
  }
  if (!StopSignalReceived()) return cause;
  return absl::CancelledError(
      absl::StrCat("interrupted. The run goes on",
                   run.place.local() ? "." : "; to follow it again:\n  " + HowToResume(run.place)));
}

}  // namespace

absl::Status CheckLaunchOptions(const Globals& globals, const LaunchOptions& options) {
  if (globals.coordinator.empty() || options.workers == 0) return absl::OkStatus();
  return absl::InvalidArgumentError("--workers is for local runs; a cluster has its own workers");
}

absl::Status Launch(const ReadyRun& run, const LaunchOptions& options) {
  const RunPlace& place = run.place;
  if (run.finished) return ReportEnd(place, *run.finished);
  if (options.detach) {
    if (run.lock) {
      AGON_ASSIGN_OR_RETURN(const pid_t pid, Detach(place, *run.lock, options.workers));
      spdlog::info("training in the background; to stop, kill process {}", pid);
    }
    std::cout << place.run_id << '\n';
    return absl::OkStatus();
  }
  if (run.lock) {
    spdlog::info("training run {} in {}", place.run_id, place.directory().string());
  } else {
    spdlog::info("following run {} at {}", place.run_id, run.coordinator);
  }
  TerminalWatcher watcher;
  const absl::StatusOr<v1::RunStatus> status = TrainToEnd(run, {options.workers}, watcher);
  return status.ok() ? ReportEnd(place, *status) : ExplainStop(run, status.status());
}

void AddWorkersOption(Command& command, int& workers) {
  command.Number("--workers", workers, 1, 1024,
                 "Local worker processes, which share the cores; by default 1, or 1 a GPU");
}

}  // namespace agon

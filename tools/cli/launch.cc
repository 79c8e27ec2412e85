#include "tools/cli/launch.h"

#include <iostream>

#include "absl/time/clock.h"
#include "base/installation.h"
#include "base/stop.h"
#include "client/launcher.h"
#include "schedule/run_status.h"
#include "spdlog/spdlog.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"

namespace agon {
namespace {

std::string HowToResume(const RunPlace& place) {
  const bool by_id = !place.local() || place.data_dir == kDefaultDataDir;
  return ResumeCommand(by_id ? place.run_id : place.directory().string(), place.coordinator);
}

}  // namespace

absl::Status CheckLaunchOptions(const Globals& globals, const LaunchOptions& options) {
  if (globals.coordinator.empty() || options.workers == 0) return absl::OkStatus();
  return absl::InvalidArgumentError("--workers is for local runs; a cluster has its own workers");
}

absl::Status Launch(const RunPlace& place, const RunLock& lock, const LaunchOptions& options) {
  if (options.detach) {
    AGON_ASSIGN_OR_RETURN(const pid_t pid, Detach(place, lock, options.workers));
    spdlog::info("training in the background; to stop, kill process {}", pid);
    std::cout << place.run_id << '\n';
    return absl::OkStatus();
  }
  spdlog::info("training run {} in {}", place.run_id, place.directory().string());
  const absl::StatusOr<v1::RunStatus> status = RunDaemons(place, lock, options.workers, FollowRun);
  if (status.ok()) return ReportEnd(place, *status);
  if (absl::IsNotFound(status.status())) {
    return absl::CancelledError(absl::StrCat(status.status().message(),
                                             ". The run has stopped; resume it where it is now"));
  }
  return absl::CancelledError(absl::StrCat(
      status.status().message(), ". The run has stopped; to continue it:\n  ", HowToResume(place)));
}

absl::Status Attach(const RunPlace& place, const std::string& coordinator,
                    const LaunchOptions& options) {
  if (options.detach) {
    std::cout << place.run_id << '\n';
    return absl::OkStatus();
  }
  spdlog::info("following run {} at {}", place.run_id, coordinator);
  const auto launcher_lives = [&] {
    return !place.local() || RunLock::Holder(place.directory()) == coordinator
               ? absl::OkStatus()
               : absl::AbortedError("its launcher has stopped");
  };
  absl::StatusOr<v1::RunStatus> status =
      FollowRun(*Dial(coordinator, place.credentials), place.run_id, launcher_lives);
  if (absl::IsAborted(status.status())) {
    AGON_ASSIGN_OR_RETURN(const auto connection, Connect(place, Access::kRead));
    status = connection->Status(place.run_id);
  }
  if (status.ok()) return ReportEnd(place, *status);
  if (!StopSignalReceived()) return status.status();
  return absl::CancelledError(
      absl::StrCat("interrupted. The run goes on",
                   place.local() ? "." : "; to follow it again:\n  " + HowToResume(place)));
}

absl::Status ReportEnd(const RunPlace& place, const v1::RunStatus& status) {
  const std::string run = "run " + place.run_id;
  if (status.state() == "cancelled") return absl::CancelledError(run + " was cancelled");
  if (status.state() != "finished") {
    return absl::AbortedError(absl::StrCat(run, " has ", status.state(),
                                           status.reason().empty() ? "" : ": ", status.reason(),
                                           "\nTo continue it:\n  ", HowToResume(place)));
  }
  std::cout << run << " has finished: " << DescribeProgress(status) << '\n';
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

}  // namespace agon

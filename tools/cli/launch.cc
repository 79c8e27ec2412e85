#include "tools/cli/launch.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "base/installation.h"
#include "base/stop.h"
#include "client/local_cluster.h"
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

// Starts `agon resume` in a session of its own, and returns once its daemons are up. It hands over
// the lock, so that no other launcher gets in between.
absl::Status Detach(const RunPlace& place, const RunLock& lock, int workers) {
  const Path log = place.directory() / "logs/launcher.log";
  AGON_RETURN_IF_ERROR(CreateDirectories(log.parent_path()));
  std::vector<std::string> words = {SiblingProgram("agon"), "resume",
                                    std::filesystem::absolute(place.directory())};
  if (workers > 0) words.push_back(absl::StrCat("--workers=", workers));
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t streams;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&streams);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup release = [&] {
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
  };
  posix_spawn_file_actions_adddup2(&streams, lock.fd(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t pid = 0;
  if (const int error = posix_spawn(&pid, argv[0], &streams, &attributes, argv.data(), environ)) {
    return absl::ErrnoToStatus(error, "cannot start " + words[0]);
  }
  int exit_status = 0;
  while (RunLock::Holder(place.directory()).value_or("").empty() &&
         waitpid(pid, &exit_status, WNOHANG) == 0) {
    absl::SleepFor(absl::Milliseconds(20));
  }
  if (exit_status != 0) return absl::InternalError("the run did not start; see " + log.string());
  spdlog::info("training in the background; to stop, kill process {}", pid);
  std::cout << place.run_id << '\n';
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::RunStatus> RunDaemons(const RunPlace& place, const RunLock& lock, int workers) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse stored,
                        ConnectUnlocked(place)->store().GetRun(place.run_id));
  AGON_ASSIGN_OR_RETURN(const LocalAgents agents, PlanLocalAgents(stored.run().config(), workers));
  AGON_ASSIGN_OR_RETURN(const auto cluster, LocalCluster::Start(place, lock, agents));
  return FollowRun(*Dial(cluster->coordinator(), {}), place.run_id,
                   [&] { return cluster->Supervise(); });
}

absl::Status CheckLaunchOptions(const Globals& globals, const LaunchOptions& options) {
  if (globals.coordinator.empty() || options.workers == 0) return absl::OkStatus();
  return absl::InvalidArgumentError("--workers is for local runs; a cluster has its own workers");
}

absl::Status Launch(const RunPlace& place, const RunLock& lock, const LaunchOptions& options) {
  if (options.detach) return Detach(place, lock, options.workers);
  spdlog::info("training run {} in {}", place.run_id, place.directory().string());
  const absl::StatusOr<v1::RunStatus> status = RunDaemons(place, lock, options.workers);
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

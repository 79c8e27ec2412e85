#include "client/local_cluster.h"

#include <fcntl.h>

#include <csignal>
#include <ranges>

#include "base/host.h"
#include "base/installation.h"
#include "base/stop.h"
#include "base/text.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr int kRefusedToStart = 2;  // An exit status.
constexpr int kMaxFalseStarts = 5;
constexpr absl::Duration kFalseStart = absl::Seconds(2);
constexpr absl::Duration kStopGrace = absl::Seconds(10);
// Workers fill every core, but yield to the learner, whose one task is the stage's longest.
constexpr int kWorkerNiceness = 8;

}  // namespace

absl::StatusOr<std::unique_ptr<LocalCluster>> LocalCluster::Start(
    const RunPlace& place, const RunLock& lock, const LocalAgents& agents,
    std::span<const std::string> plugin_folders) {
  auto cluster = std::make_unique<LocalCluster>(place.directory() / "logs", lock.fd());
  AGON_RETURN_IF_ERROR(CreateDirectories(cluster->logs_));
  AGON_ASSIGN_OR_RETURN(const std::string store, cluster->ReserveAddress());
  AGON_ASSIGN_OR_RETURN(cluster->coordinator_, cluster->ReserveAddress());
  const std::string& coordinator = cluster->coordinator_;

  std::vector<Daemon>& daemons = cluster->daemons_;
  daemons.push_back({"replay-store",
                     {SiblingProgram("agon-replay-store"), "--listen", store,
                      "--data-dir=" + place.data_dir.string(), "--only-run=" + place.run_id}});
  daemons.push_back({"coordinator",
                     {SiblingProgram("agon-coordinator"), "--listen", coordinator, "--store", store,
                      "--lease-seconds", "10"}});
  const auto add_agent = [&](const std::string& name, std::vector<std::string> command) {
    command.insert(command.end(), {"--coordinator", coordinator, "--store", store, "--name", name,
                                   "--device", agents.device});
    daemons.push_back({name, std::move(command), /*agent=*/true});
  };
  for (int i = 1; i <= agents.learners; ++i) {
    add_agent(i == 1 ? "learner" : absl::StrCat("learner-", i), {SiblingProgram("agon-learner")});
  }
  const std::string slots = absl::StrCat((UsableCores() + agents.workers - 1) / agents.workers);
  for (int i = 1; i <= agents.workers; ++i) {
    add_agent(absl::StrCat("worker-", i),
              {SiblingProgram("agon-self-play-worker"), "--slots", slots});
  }
  // The store needs no games.
  for (Daemon& daemon : daemons | std::views::drop(1)) {
    for (const std::string& folder : plugin_folders)
      daemon.command.push_back("--plugin-dir=" + folder);
  }
  for (Daemon& daemon : daemons) AGON_RETURN_IF_ERROR(cluster->Launch(daemon));
  AGON_RETURN_IF_ERROR(lock.PublishAddress(coordinator));
  return cluster;
}

LocalCluster::~LocalCluster() {
  for (const Daemon& daemon : daemons_) {
    if (daemon.agent && daemon.process) daemon.process->Signal(SIGTERM);
  }
  for (Daemon& daemon : std::views::reverse(daemons_)) {
    if (!daemon.process) continue;
    daemon.process->Signal(SIGTERM);
    daemon.process->Wait(kStopGrace);
    daemon.process.reset();
  }
}

absl::Status LocalCluster::Supervise() {
  for (Daemon& daemon : daemons_) {
    const std::optional<int> exit_status = daemon.process->Wait(absl::ZeroDuration());
    if (!exit_status) continue;
    const bool ended_from_outside =
        *exit_status == 0 || *exit_status == 128 + SIGKILL || *exit_status == 128 + SIGTERM;
    // An agent may take many seconds to find that its GPU does not work.
    const bool false_start = *exit_status == kRefusedToStart ||
                             (!ended_from_outside && SteadyNow() - daemon.started < kFalseStart);
    daemon.false_starts = false_start ? daemon.false_starts + 1 : 0;
    if (daemon.false_starts >= kMaxFalseStarts) {
      return absl::InternalError(absl::StrCat(
          daemon.command[0], " keeps exiting with status ", *exit_status, "; ",
          LogOf(daemon).string(), " ends with: ", LastLine(ReadFile(LogOf(daemon)).value_or(""))));
    }
    spdlog::warn("{} ended with status {}; restarting it", daemon.name, *exit_status);
    AGON_RETURN_IF_ERROR(Launch(daemon));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> LocalCluster::ReserveAddress() {
  AGON_ASSIGN_OR_RETURN(ReservedPort port, ReservedPort::Reserve());
  return ports_.emplace_back(std::move(port)).address();
}

absl::Status LocalCluster::Launch(Daemon& daemon) const {
  // What a crash prints lands in the log too.
  AGON_ASSIGN_OR_RETURN(const File log, File::Open(LogOf(daemon), O_WRONLY | O_CREAT | O_APPEND));
  std::vector<std::string> command = daemon.command;
  command.push_back("--log-file=" + LogOf(daemon).string());
  const int niceness = daemon.name.starts_with("worker") ? kWorkerNiceness : 0;
  AGON_ASSIGN_OR_RETURN(
      daemon.process,
      ChildProcess::Start(std::move(command), {.output = log.fd(),
                                               .error = log.fd(),
                                               .inherit = lock_fd_,
                                               .niceness = niceness,
                                               .hidden = CredentialFlags::Variables()}));
  daemon.started = SteadyNow();
  return absl::OkStatus();
}

}  // namespace agon

#include "client/launcher.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/installation.h"
#include "client/local_cluster.h"
#include "client/local_devices.h"

namespace agon {

absl::StatusOr<v1::RunStatus> RunDaemons(const RunPlace& place, const RunLock& lock,
                                         const DaemonOptions& options, RunWatcher& watcher) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse stored,
                        ConnectUnlocked(place)->store().GetRun(place.run_id));
  AGON_ASSIGN_OR_RETURN(const LocalAgents agents,
                        PlanLocalAgents(stored.run().config(), options.workers));
  AGON_ASSIGN_OR_RETURN(const auto cluster,
                        LocalCluster::Start(place, lock, agents, options.plugin_folders));
  return FollowRun(*Dial(cluster->coordinator(), {}), place.run_id, watcher,
                   [&] { return cluster->Supervise(); });
}

absl::StatusOr<pid_t> Detach(const RunPlace& place, const RunLock& lock, int workers) {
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
  return pid;
}

}  // namespace agon

// pull, salvage, push, token and health.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "base/random.h"
#include "client/connection.h"
#include "client/run_copy.h"
#include "rpc/client.h"
#include "store/local_store.h"
#include "tools/cli/cli.h"

namespace agon {
namespace {

struct PullArgs {
  std::string run;
  std::string directory;
};

struct PushArgs {
  std::string directory;
  std::optional<std::string> run_id;
};

struct OneArg {
  std::string value;
};

absl::Status Pull(const Globals& globals, const PullArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  AGON_RETURN_IF_ERROR(PullRun(run, args.directory));
  std::cout << "pulled run " << run.id << " to " << args.directory << '\n';
  return absl::OkStatus();
}

absl::Status Salvage(const Globals& globals, const PullArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> losses, SalvageRun(run, args.directory));
  std::cout << "salvaged run " << run.id << " to " << args.directory << '\n';
  if (losses.empty()) std::cout << "nothing is lost\n";
  for (const std::string& loss : losses) std::cout << "lost: " << loss << '\n';
  return absl::OkStatus();
}

absl::Status Push(const Globals& globals, const PushArgs& args) {
  AGON_ASSIGN_OR_RETURN(const std::string run_id, PushRun(globals, args.directory, args.run_id));
  std::cout << "pushed run " << run_id << '\n';
  return absl::OkStatus();
}

// The token is written aside and linked into place, so that no reader finds half of one.
absl::Status Token(const Globals& /*globals*/, const OneArg& args) {
  if (args.value.empty()) return absl::InvalidArgumentError("FILE is empty");
  const Path path = args.value;
  if (!Exists(path)) {
    AGON_ASSIGN_OR_RETURN(const std::string token, NewToken());
    const Path draft = absl::StrCat(args.value, ".", UniqueId());
    AGON_ASSIGN_OR_RETURN(const File file, File::Open(draft, O_WRONLY | O_CREAT | O_EXCL, 0600));
    const absl::Cleanup remove = [&] { RemoveAll(draft).IgnoreError(); };
    AGON_RETURN_IF_ERROR(file.Write(token + "\n"));
    AGON_RETURN_IF_ERROR(file.Sync());
    if (link(draft.c_str(), path.c_str()) == 0) {
      std::cout << "wrote a new token to " << args.value << '\n';
      return absl::OkStatus();
    }
    if (errno != EEXIST) return FileError(errno, path);
  }
  std::cout << args.value << " exists, and is kept\n";
  return absl::OkStatus();
}

absl::Status Health(const Globals& globals, const OneArg& args) {
  AGON_ASSIGN_OR_RETURN(const Credentials credentials, globals.credentials.Load());
  AGON_RETURN_IF_ERROR(CheckHealth(Peer("the daemon", args.value, credentials), absl::Seconds(5)));
  std::cout << "serving\n";
  return absl::OkStatus();
}

}  // namespace

void AddClusterCommands(Cli& cli) {
  auto [pull, pull_args] = cli.Add("pull", "Copy a run, as it is now, into a new directory", Pull);
  pull.Text("RUN", pull_args.run, kRunHelp);
  pull.Text("DIR", pull_args.directory, "The run directory to make");

  auto [salvage, salvage_args] =
      cli.Add("salvage", "Copy all that is sound of a damaged run, and say what is lost", Salvage);
  salvage.Text("RUN", salvage_args.run, kRunHelp);
  salvage.Text("DIR", salvage_args.directory, "The run directory to make");

  auto [push, push_args] = cli.Add("push", "Copy a local run to a cluster, where it goes on", Push);
  push.Text("DIR", push_args.directory, "A run directory, or a local run's id");
  push.Text("--run-id", push_args.run_id, "The copy's id; the one it was pulled from if not given");

  auto [token, token_args] = cli.Add("token", "Make a cluster's token, unless it exists", Token);
  token.Text("FILE", token_args.value, "Where to keep it");

  auto [health, health_args] = cli.Add("health", "Check that a daemon answers", Health);
  health.Text("ADDRESS", health_args.value, "Its HOST:PORT");
}

}  // namespace agon

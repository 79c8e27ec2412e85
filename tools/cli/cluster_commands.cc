// pull, salvage, push, token and health.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "base/random.h"
#include "base/stop.h"
#include "client/connection.h"
#include "rpc/client.h"
#include "store/local_store.h"
#include "tools/cli/cli.h"

namespace agon {
namespace {

// In a pulled directory: the id that the run had.
constexpr const char* kOriginFile = "pulled_from";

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

using Exporter = decltype(&Store::ExportRun);

// Gives what the copy lacks.
absl::StatusOr<std::vector<std::string>> Copy(const OpenedRun& from, Exporter exporter,
                                              const RunPlace& to) {
  AGON_RETURN_IF_ERROR(CheckRunId(to.run_id));
  CatchStopSignals();
  std::vector<std::string> losses;
  AGON_RETURN_IF_ERROR(
      ConnectUnlocked(to)->store().ImportRun(to.run_id, [&](const SnapshotSink& sink) {
        return (from.store().*exporter)(from.id, [&](const v1::SnapshotPiece& piece) {
          losses.insert(losses.end(), piece.end().losses().begin(), piece.end().losses().end());
          return StopSignalReceived() ? absl::CancelledError("interrupted; nothing was copied")
                                      : sink(piece);
        });
      }));
  return losses;
}

absl::StatusOr<std::vector<std::string>> CopyToDirectory(const OpenedRun& run, Exporter exporter,
                                                         const PullArgs& args) {
  if (args.directory.empty()) return absl::InvalidArgumentError("DIR is empty");
  AGON_RETURN_IF_ERROR(run.store().GetRun(run.id).status());
  Path directory = std::filesystem::weakly_canonical(std::filesystem::absolute(args.directory));
  if (!directory.has_filename()) directory = directory.parent_path();
  AGON_RETURN_IF_ERROR(Annotate(CheckRunId(directory.filename().native()),
                                "a run directory's name is its id, so choose another"));
  const RunPlace place{.run_id = directory.filename(), .data_dir = directory.parent_path()};
  // This fails while the folder is in use.
  const absl::Cleanup tidy = [&] { rmdir((place.data_dir / kScratchFolder).c_str()); };
  absl::StatusOr<std::vector<std::string>> losses = Copy(run, exporter, place);
  if (absl::IsAlreadyExists(losses.status())) {
    return absl::AlreadyExistsError(args.directory + " exists, and is not an empty folder");
  }
  if (losses.ok()) AGON_RETURN_IF_ERROR(ReplaceFile(directory / kOriginFile, run.id));
  return losses;
}

absl::Status Pull(const Globals& globals, const PullArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  const absl::Status status = CopyToDirectory(run, &Store::ExportRun, args).status();
  if (absl::IsDataLoss(status)) {
    return absl::DataLossError(
        absl::StrCat(status.message(), "; agon salvage copies all that is sound"));
  }
  AGON_RETURN_IF_ERROR(status);
  std::cout << "pulled run " << run.id << " to " << args.directory << '\n';
  return absl::OkStatus();
}

absl::Status Salvage(const Globals& globals, const PullArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> losses,
                        CopyToDirectory(run, &Store::SalvageRun, args));
  std::cout << "salvaged run " << run.id << " to " << args.directory << '\n';
  if (losses.empty()) std::cout << "nothing is lost\n";
  for (const std::string& loss : losses) std::cout << "lost: " << loss << '\n';
  return absl::OkStatus();
}

absl::Status Push(const Globals& globals, const PushArgs& args) {
  AGON_ASSIGN_OR_RETURN(const RunPlace from,
                        FindRun({.data_dir = globals.data_dir}, args.directory));
  AGON_ASSIGN_OR_RETURN(auto source, Connect(from, Access::kRead));
  const std::string origin = ReadFile(from.directory() / kOriginFile, 256).value_or(from.run_id);
  AGON_ASSIGN_OR_RETURN(const RunPlace to, PlaceOf(globals, args.run_id.value_or(origin)));
  AGON_RETURN_IF_ERROR(Copy({from.run_id, std::move(source)}, &Store::ExportRun, to).status());
  std::cout << "pushed run " << to.run_id << '\n';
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

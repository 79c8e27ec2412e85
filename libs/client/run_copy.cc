#include "client/run_copy.h"

#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/stop.h"
#include "store/run_directory.h"
#include "store/scratch_folder.h"

namespace agon {
namespace {

// In a pulled directory: the id that the run had.
constexpr const char* kOriginFile = "pulled_from";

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
                                                         const std::string& target) {
  if (target.empty()) return absl::InvalidArgumentError("DIR is empty");
  AGON_RETURN_IF_ERROR(run.store().GetRun(run.id).status());
  Path directory = std::filesystem::weakly_canonical(std::filesystem::absolute(target));
  if (!directory.has_filename()) directory = directory.parent_path();
  AGON_RETURN_IF_ERROR(Annotate(CheckRunId(directory.filename().native()),
                                "a run directory's name is its id, so choose another"));
  const RunPlace place{.run_id = directory.filename(), .data_dir = directory.parent_path()};
  // This fails while the folder is in use.
  const absl::Cleanup tidy = [&] { rmdir((place.data_dir / kScratchFolder).c_str()); };
  absl::StatusOr<std::vector<std::string>> losses = Copy(run, exporter, place);
  if (absl::IsAlreadyExists(losses.status())) {
    return absl::AlreadyExistsError(target + " exists, and is not an empty folder");
  }
  if (losses.ok()) AGON_RETURN_IF_ERROR(ReplaceFile(directory / kOriginFile, run.id));
  return losses;
}

}  // namespace

absl::Status PullRun(const OpenedRun& run, const std::string& directory) {
  absl::Status status = CopyToDirectory(run, &Store::ExportRun, directory).status();
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(
      absl::StrCat(status.message(), "; agon salvage copies all that is sound"));
}

absl::StatusOr<std::vector<std::string>> SalvageRun(const OpenedRun& run,
                                                    const std::string& directory) {
  return CopyToDirectory(run, &Store::SalvageRun, directory);
}

absl::StatusOr<std::string> PushRun(const ClientOptions& options, const std::string& directory,
                                    const std::optional<std::string>& run_id) {
  AGON_ASSIGN_OR_RETURN(const RunPlace from, FindRun({.data_dir = options.data_dir}, directory));
  AGON_ASSIGN_OR_RETURN(auto source, Connect(from, Access::kRead));
  const std::string origin = ReadFile(from.directory() / kOriginFile, 256).value_or(from.run_id);
  AGON_ASSIGN_OR_RETURN(const RunPlace to, PlaceOf(options, run_id.value_or(origin)));
  AGON_RETURN_IF_ERROR(Copy({from.run_id, std::move(source)}, &Store::ExportRun, to).status());
  return to.run_id;
}

}  // namespace agon

// pause, cancel, prune and rm.

#include <iostream>

#include "absl/strings/ascii.h"
#include "client/connection.h"
#include "tools/cli/cli.h"

namespace agon {
namespace {

struct AdminArgs {
  std::string run;
  bool yes = false;
};

absl::Status Confirm(const AdminArgs& args, const std::string& question) {
  if (args.yes) return absl::OkStatus();
  std::cerr << question << " [y/N] ";
  std::string answer;
  if (!std::getline(std::cin, answer)) std::cerr << '\n';
  answer = absl::AsciiStrToLower(absl::StripAsciiWhitespace(answer));
  if (answer == "y" || answer == "yes") return absl::OkStatus();
  return absl::CancelledError("nothing was deleted; answer y, or pass --yes");
}

absl::Status Pause(const Globals& globals, const AdminArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kWrite));
  AGON_RETURN_IF_ERROR(run.connection->Pause(run.id));
  std::cout << "run " << run.id << " is paused\n";
  return absl::OkStatus();
}

absl::Status Cancel(const Globals& globals, const AdminArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kWrite));
  AGON_RETURN_IF_ERROR(run.connection->Cancel(run.id));
  std::cout << "run " << run.id << " is cancelled\n";
  return absl::OkStatus();
}

absl::Status Prune(const Globals& globals, const AdminArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kWrite));
  AGON_RETURN_IF_ERROR(
      Confirm(args, absl::StrCat("Delete the games of run ", run.id, " that training is past?")));
  AGON_ASSIGN_OR_RETURN(const v1::PruneRunResponse pruned, run.store().PruneRun(run.id));
  std::cout << "pruned " << pruned.games() << " games\n";
  return absl::OkStatus();
}

absl::Status Remove(const Globals& globals, const AdminArgs& args) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, args.run, Access::kExclusive));
  const absl::StatusOr<v1::RunStatus> status = run.connection->Status(run.id);
  if (absl::IsNotFound(status.status())) return status.status();
  if (status.ok() && status->state() == "running") {
    return absl::FailedPreconditionError(
        absl::StrCat("run ", run.id, " is running; cancel it first"));
  }
  AGON_RETURN_IF_ERROR(
      Confirm(args, absl::StrCat("Delete run ", run.id, ", with its checkpoints and games?")));
  AGON_RETURN_IF_ERROR(run.store().DeleteRun(run.id).status());
  std::cout << "removed run " << run.id << '\n';
  return absl::OkStatus();
}

}  // namespace

void AddAdminCommands(Cli& cli) {
  const auto add = [&](const char* name, const char* help, auto* run, bool asks) {
    auto [command, args] = cli.Add(name, help, run);
    command.Text("RUN", args.run, kRunHelp);
    if (asks) command.Flag("-y,--yes", args.yes, "Do not ask first");
  };
  add("pause", "Stop giving out a run's tasks, until it is resumed", Pause, false);
  add("cancel", "End a run for good, and keep its files", Cancel, false);
  add("prune", "Delete the games that training no longer needs", Prune, true);
  add("rm", "Delete a run", Remove, true);
}

}  // namespace agon

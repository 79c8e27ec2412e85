// bundle.

#include <iostream>

#include "absl/strings/str_format.h"
#include "client/connection.h"
#include "methods/coevolution/bundle.h"
#include "methods/coevolution/elite.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

using Entry = v1::Bundle::Entry;

struct BundleArgs {
  std::vector<std::string> runs;
  std::optional<std::string> out;
  std::optional<int64_t> held_out;
};

absl::Status Bundle(const Globals& globals, const BundleArgs& args) {
  if (args.runs.empty()) return absl::InvalidArgumentError("name at least one run");
  if (args.out.value_or("").empty()) return absl::InvalidArgumentError("--out must name a folder");
  std::vector<Entry> elites;
  for (const std::string& name : args.runs) {
    AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, name, Access::kRead));
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
    const v1::Config& config = snapshot.run().config();
    if (!config.has_coevolution() || !coevolution::InArena(config.coevolution())) {
      return absl::InvalidArgumentError(
          absl::StrCat("run ", run.id, " is not a coevolution run in the predator/prey world"));
    }
    for (int index = 0; index < config.num_runs(); ++index) {
      AGON_ASSIGN_OR_RETURN(elites.emplace_back(),
                            coevolution::EliteOf(run.store(), run.id, {snapshot.run(), index}));
    }
  }
  const int64_t held_out = args.held_out.value_or(elites.size() / 2);
  if (held_out < 0 || held_out >= std::ssize(elites)) {
    return absl::InvalidArgumentError(absl::StrCat("--held-out must be from 0 to ",
                                                   elites.size() - 1, ", which leaves one anchor"));
  }
  AGON_ASSIGN_OR_RETURN(const v1::Bundle bundle,
                        coevolution::Curate(std::move(elites), static_cast<int>(held_out)));
  AGON_RETURN_IF_ERROR(coevolution::WriteBundle(bundle, args.out.value_or("")));
  std::vector<std::vector<std::string>> rows = {{"ID", "ROLE", "FITNESS"}};
  for (const auto& [role, entries] :
       {std::pair("anchor", &bundle.anchors()), std::pair("held_out", &bundle.held_out())}) {
    for (const Entry& entry : *entries) {
      rows.push_back({entry.id(), role, absl::StrFormat("%.6f", entry.fitness())});
    }
  }
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace

void AddBundleCommand(Cli& cli) {
  auto [command, args] =
      cli.Add("bundle", "Gather each seed's fittest prey into a warm-start bundle", Bundle);
  command.Repeated("RUN", args.runs, "Run ids, or run directories");
  command.Text("--out", args.out, "The folder to make");
  command.Number("--held-out", args.held_out,
                 "Hold out this many, from the highest seeds; half if not given");
}

}  // namespace agon

#include "methods/coevolution/elite.h"

#include "methods/coevolution/tables.h"

namespace agon::coevolution {

// A block's champion is its fittest candidate, so the fittest of those is the lineage's. Of equals,
// the latest has learned the longest.
absl::StatusOr<v1::Bundle::Entry> EliteOf(Store& store, const std::string& run_id,
                                          const Trial& trial) {
  const absl::StatusOr<std::string> text =
      store.ReadView(run_id, trial.folder() + kChampionHistoryView);
  if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
  Json history = Json::parse(text.value_or("{}"));
  Json elite;
  for (const Json& champion : history["champions"]) {
    if (champion.at("side") != NameOf(kPrey)) continue;
    if (elite.is_null() || champion.at("fitness") >= elite["fitness"]) elite = champion;
  }
  if (elite.is_null()) {
    return absl::FailedPreconditionError(
        absl::StrCat("seed ", trial.seed(), " of run ", run_id, " has no prey champion"));
  }
  v1::Bundle::Entry entry;
  entry.set_id(absl::StrCat("seed-", trial.seed(), "-", elite["id"].get<std::string>()));
  entry.set_source_seed(trial.seed());
  entry.set_generation(elite["generation"]);
  entry.set_fitness(elite["fitness"]);
  AGON_ASSIGN_OR_RETURN(*entry.mutable_checkpoint(), store.Download(run_id, elite["learned"]));
  return entry;
}

}  // namespace agon::coevolution

#include "methods/coevolution/series_play.h"

#include <algorithm>
#include <list>

#include "base/mutex.h"
#include "methods/coevolution/arena_episode.h"

namespace agon::coevolution {
namespace {

using SharedMixture = std::shared_ptr<const Mixture>;

// Artifacts are named by their content, so an entry cannot go stale.
class BrainCache {
 public:
  SharedMixture Find(const std::string& artifact, Side side) {
    const MutexLock lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
      return entry.first == artifact && entry.second->brains[0].shape.role.side == side;
    });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  void Add(const std::string& artifact, const SharedMixture& brain) {
    const MutexLock lock(mutex_);
    entries_.emplace_front(artifact, brain);
    if (entries_.size() > kCapacity) entries_.pop_back();
  }

 private:
  static constexpr size_t kCapacity = 128;  // 25 MB of the predator/prey world's brains.

  Mutex mutex_;
  // The most recently used first.
  std::list<std::pair<std::string, SharedMixture>> entries_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<PolicyMaker> LoadFrozen(const Fetch& fetch, const std::string& artifact, Side side) {
  static BrainCache cache;
  SharedMixture brain = cache.Find(artifact, side);
  if (brain == nullptr) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(artifact));
    AGON_ASSIGN_OR_RETURN(Mixture parsed, Annotate(ParseMixture(bytes, side), artifact));
    brain = std::make_shared<Mixture>(std::move(parsed));
    cache.Add(artifact, brain);
  }
  return PolicyMaker([brain] { return brain->NewPolicy(); });
}

}  // namespace

absl::StatusOr<PolicyMaker> LoadPolicy(const Fetch& fetch, const v1::PolicyName& name, Side side,
                                       const v1::CoevolutionHistory& history) {
  if (name.has_artifact()) return LoadFrozen(fetch, name.artifact(), side);
  if (name.has_uniform()) return PolicyMaker([] { return std::make_unique<UniformPolicy>(); });
  if (name.has_block()) {
    const auto found = std::ranges::find(history.champions(), name.block(), &v1::Champion::block);
    if (found != history.champions().end()) {
      return LoadFrozen(fetch, found->candidate().learned(), side);
    }
    return absl::DataLossError(absl::StrCat("the history has no block ", name.block()));
  }
  if (side == kPrey) return absl::InvalidArgumentError("prey have no heuristic");
  return PolicyMaker(HeuristicPredator);
}

absl::StatusOr<v1::Tally> PlaySeries(const Fetch& fetch, const SidedGame& game,
                                     const v1::Series& series, Side side, const PolicyMaker& own,
                                     const SeriesOptions& options) {
  std::vector<PolicyMaker> opponents;
  for (const v1::PolicyName& name : series.opponents()) {
    AGON_ASSIGN_OR_RETURN(opponents.emplace_back(),
                          LoadPolicy(fetch, name, Other(side), options.history));
  }
  const std::vector<int> slots(series.slots().begin(), series.slots().end());
  size_t next_slot = 0;
  v1::Tally tally;
  for (int episode = 0; episode < series.episodes(); ++episode) {
    if (options.stop.stop_requested()) return absl::CancelledError("stopped");
    const uint64_t seed = DeriveSeed(series.seed(), "episode", episode);
    Table table{game.Start(series, seed)};
    for (Player player = 0; player < table.episode->players(); ++player) {
      table.policies.push_back(table.episode->SeatOf(player) == side
                                   ? own()
                                   : opponents.at(slots.empty() ? 0 : slots.at(next_slot++))());
    }
    if (options.records != nullptr) {
      game.PlayAndRecord(table, options.records->emplace_back());
    } else {
      table.PlayOut();
    }
    tally.add_prey_wins(table.episode->ReturnOf(kPrey));
    tally.add_predator_wins(table.episode->ReturnOf(kPredator));
    game.Count(*table.episode, series.episodes(), tally);
    if (options.after_episode) options.after_episode(episode + 1 == series.episodes());
  }
  return tally;
}

}  // namespace agon::coevolution

#include "methods/coevolution/series_play.h"

#include <algorithm>
#include <list>

#include "base/mutex.h"
#include "methods/coevolution/episode_records.h"

namespace agon::coevolution {
namespace {

using predator_prey::Fate;
using SharedBrain = std::shared_ptr<const Brain>;

// Artifacts are named by their content, so an entry cannot go stale.
class BrainCache {
 public:
  SharedBrain Find(const std::string& artifact, Side side) {
    const MutexLock lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
      return entry.first == artifact && entry.second->shape->side == side;
    });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  void Add(const std::string& artifact, const SharedBrain& brain) {
    const MutexLock lock(mutex_);
    entries_.emplace_front(artifact, brain);
    if (entries_.size() > kCapacity) entries_.pop_back();
  }

 private:
  static constexpr size_t kCapacity = 128;  // 25 MB at most.

  Mutex mutex_;
  // The most recently used first.
  std::list<std::pair<std::string, SharedBrain>> entries_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<PolicyMaker> LoadFrozen(const Fetch& fetch, const std::string& artifact, Side side) {
  static BrainCache cache;
  SharedBrain brain = cache.Find(artifact, side);
  if (brain == nullptr) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(artifact));
    AGON_ASSIGN_OR_RETURN(LearnedState state, Annotate(ParseBrain(bytes, side), artifact));
    brain = std::make_shared<Brain>(std::move(state.brain));
    cache.Add(artifact, brain);
  }
  return PolicyMaker([brain] { return FrozenPolicy(*brain); });
}

void AddEpisode(const predator_prey::Arena& arena, int episodes, v1::Tally& tally) {
  const predator_prey::Rules& rules = arena.rules();
  const double max_steps = rules.max_steps;
  double succeeded = 0;
  double killed = 0;
  double progress = 0;
  double completion = 0;
  for (const predator_prey::Prey& prey : arena.prey()) {
    const bool success = prey.fate == Fate::kSuccess;
    succeeded += success ? 1 : 0;
    killed += prey.fate == Fate::kKilled ? 1 : 0;
    progress += success ? 1 : 0.9 * prey.foods / rules.foods_to_win + 0.1 * prey.steps / max_steps;
    completion += success ? prey.steps : max_steps;
    tally.set_prey_steps(tally.prey_steps() + prey.steps);
  }
  const auto prey = static_cast<double>(arena.prey().size());
  tally.add_succeeded(succeeded / prey);
  tally.add_killed(killed / prey);
  tally.add_progress(progress / prey);
  tally.set_completion_steps(tally.completion_steps() + completion / prey / episodes);
  for (const predator_prey::Predator& predator : arena.predators()) {
    tally.set_proximity(tally.proximity() +
                        predator.near_steps / max_steps / rules.predators / episodes);
  }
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

absl::StatusOr<v1::Tally> PlaySeries(const Fetch& fetch, const v1::Series& series, Side side,
                                     const PolicyMaker& own, const SeriesOptions& options) {
  std::vector<PolicyMaker> opponents;
  for (const v1::PolicyName& name : series.opponents()) {
    AGON_ASSIGN_OR_RETURN(opponents.emplace_back(),
                          LoadPolicy(fetch, name, Other(side), options.history));
  }
  const predator_prey::Rules rules = RulesOf(series.world());
  const std::vector<int> slots(series.slots().begin(), series.slots().end());
  size_t next_slot = 0;
  v1::Tally tally;
  for (int episode = 0; episode < series.episodes(); ++episode) {
    if (options.stop.stop_requested()) return absl::CancelledError("stopped");
    const uint64_t seed = DeriveSeed(series.seed(), "episode", episode);
    Table table{std::make_unique<ArenaEpisode>(
        predator_prey::ValidStart(rules, options.rewards, series.prey(), seed))};
    const predator_prey::Arena& arena = static_cast<ArenaEpisode&>(*table.episode).arena();
    for (Player player = 0; player < table.episode->players(); ++player) {
      table.policies.push_back(table.episode->SeatOf(player) == side
                                   ? own()
                                   : opponents.at(slots.empty() ? 0 : slots.at(next_slot++))());
    }
    if (options.records != nullptr) {
      v1::GameRecord& record = options.records->emplace_back();
      record.set_chance_seed(arena.seed());
      table.watcher = [&](Policy& /*chooser*/, Action action) {
        RecordAction(arena, action, record);
      };
    }
    table.PlayOut();
    AddEpisode(arena, series.episodes(), tally);
    if (options.after_episode) options.after_episode(episode + 1 == series.episodes());
  }
  return tally;
}

}  // namespace agon::coevolution

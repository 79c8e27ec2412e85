#include "methods/coevolution/arena_game.h"

#include "base/sha256.h"
#include "methods/coevolution/arena_episode.h"
#include "methods/coevolution/episode_records.h"

namespace agon::coevolution {
namespace {

class ArenaEnvironment final : public Environment {
 public:
  explicit ArenaEnvironment(const v1::ArenaConfig& world)
      : Environment({.name = absl::StrCat(kPredatorPreyGame, " in world ",
                                          Sha256::Of(world.SerializeAsString()).substr(0, 8)),
                     .seats = static_cast<int>(kSides.size()),
                     .payoffs = {0, 1}}),
        rules_(RulesOf(world)) {}

  std::vector<std::unique_ptr<Episode>> StartAlike(int count, int /*opening_moves*/,
                                                   uint64_t seed) const override {
    const predator_prey::Arena start = predator_prey::ValidStart(rules_, {}, /*prey=*/1, seed);
    std::vector<std::unique_ptr<Episode>> episodes(count);
    for (std::unique_ptr<Episode>& episode : episodes) {
      episode = std::make_unique<ArenaEpisode>(start);
    }
    return episodes;
  }

 private:
  predator_prey::Rules rules_;
};

void AddEpisode(const predator_prey::Arena& arena, int episodes, v1::Tally& tally) {
  const predator_prey::Rules& rules = arena.rules();
  const double max_steps = rules.max_steps;
  double progress = 0;
  double completion = 0;
  for (const predator_prey::Prey& prey : arena.prey()) {
    const bool success = prey.fate == predator_prey::Fate::kSuccess;
    progress += success ? 1 : 0.9 * prey.foods / rules.foods_to_win + 0.1 * prey.steps / max_steps;
    completion += success ? prey.steps : max_steps;
    tally.set_prey_steps(tally.prey_steps() + prey.steps);
  }
  const auto prey = static_cast<double>(arena.prey().size());
  tally.add_progress(progress / prey);
  tally.set_completion_steps(tally.completion_steps() + completion / prey / episodes);
  for (const predator_prey::Predator& predator : arena.predators()) {
    tally.set_proximity(tally.proximity() +
                        predator.near_steps / max_steps / rules.predators / episodes);
  }
}

class SidedArena final : public SidedGame {
 public:
  explicit SidedArena(const Config& config)
      : environment_(config.world()),
        rules_(RulesOf(config.world())),
        rewards_(RewardsOf(config.rewards())) {}

  const Environment& environment() const override { return environment_; }
  std::string rules() const override {
    return absl::StrCat(kPredatorPreyGame, "/", predator_prey::kRulesVersion);
  }
  Role RoleOf(Side side) const override { return Role::InArena(side); }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      int64_t /*max_states*/, const std::stop_token& /*stop*/) const override {
    return absl::ResourceExhaustedError("the game has far too many states to list");
  }

  std::unique_ptr<Episode> Start(const v1::Series& series, uint64_t seed) const override {
    return std::make_unique<ArenaEpisode>(
        predator_prey::ValidStart(RulesOf(series.world()), rewards_, series.prey(), seed));
  }

  void PlayAndRecord(Table& table, v1::GameRecord& record) const override {
    const predator_prey::Arena& arena = static_cast<ArenaEpisode&>(*table.episode).arena();
    record.set_chance_seed(arena.seed());
    table.watcher = [&](Policy& /*chooser*/, Action action) {
      RecordAction(arena, action, record);
    };
    table.PlayOut();
  }

  void Count(Episode& episode, int episodes, v1::Tally& tally) const override {
    AddEpisode(static_cast<ArenaEpisode&>(episode).arena(), episodes, tally);
  }

  absl::StatusOr<Json> Describe(const v1::GameRecord& record, bool with_boards) const override {
    return DescribeRecord(rules_, record, with_boards);
  }

 private:
  ArenaEnvironment environment_;
  predator_prey::Rules rules_;
  predator_prey::Rewards rewards_;
};

}  // namespace

std::shared_ptr<const SidedGame> ArenaGame(const Config& config) {
  return std::make_shared<SidedArena>(config);
}

}  // namespace agon::coevolution

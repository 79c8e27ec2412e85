#include "methods/alphazero/games.h"

#include "base/text.h"
#include "inference/cpu_network.h"
#include "methods/alphazero/game_records.h"
#include "methods/alphazero/task_kinds.h"
#include "search/caching_evaluator.h"
#include "search/rollout_evaluator.h"

namespace agon::alphazero {
namespace {

constexpr int kParallelMatchGames = 128;

CachingEvaluator Serve(const Checkpoint& model, const NetworkFactory& network) {
  return {model.game->info(), network(model)};
}

SearchOptions OptionsOf(const v1::SearchConfig& search) {
  return {.simulations = search.simulations(),
          .c_puct = static_cast<float>(search.c_puct()),
          .first_play_reduction = static_cast<float>(search.first_play_reduction())};
}

}  // namespace

std::unique_ptr<Evaluator> OnCpu(const Checkpoint& model) {
  return std::make_unique<CpuNetwork>(model);
}

absl::StatusOr<TaskOutput> PlaySelfPlay(const v1::SelfPlayTask& task, const Checkpoint& model,
                                        const std::stop_token& stop,
                                        const NetworkFactory& network) {
  const v1::SelfPlayConfig& config = task.self_play();
  CachingEvaluator evaluator = Serve(model, network);
  Seat seat{.evaluator = &evaluator,
            .search = OptionsOf(task.search()),
            .early_temperature = static_cast<float>(config.temperature()),
            .early_moves = config.temperature_moves(),
            .late_temperature = static_cast<float>(config.final_temperature())};
  seat.search.noise_weight = static_cast<float>(config.noise_weight());
  seat.search.noise_alpha = static_cast<float>(config.noise_alpha());

  std::vector<GameSetup> setups;
  for (int i = 0; i < task.games(); ++i) {
    Rng rng(DeriveSeed(task.seed(), "game", task.first_game() + i));
    const int length = static_cast<int>(rng.Below(config.max_opening_moves() + 1));
    setups.push_back({{seat, seat}, RandomOpening(*model.game, length, rng), rng.Next()});
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<PlayedGame> games,
                        PlayGames(*model.game, setups, config.parallel_games(), stop));

  TaskOutput output;
  v1::SelfPlayResult result;
  for (const PlayedGame& game : games) {
    v1::GameRecord record = ToRecord(game);
    record.set_id(task.first_game() + std::ssize(output.games));
    record.set_generation(task.generation());
    record.set_model(task.model());
    result.set_moves(result.moves() + record.actions_size());
    result.set_positions(result.positions() + record.searches_size());
    result.add_fingerprints(game.Fingerprint());
    ++(*result.mutable_end_reasons())[record.end_reason()];
    ++(*result.mutable_outcomes())[record.outcome()];
    output.games.push_back(std::move(record));
  }
  result.set_lookups(static_cast<int64_t>(evaluator.lookups()));
  result.set_evaluations(static_cast<int64_t>(evaluator.misses()));
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<v1::MatchResult> PlayMatch(const v1::MatchTask& task, const Checkpoint& model,
                                          const Checkpoint* opponent, const std::stop_token& stop,
                                          const NetworkFactory& network) {
  CachingEvaluator evaluator = Serve(model, network);
  const Seat own{.evaluator = &evaluator, .search = OptionsOf(task.search())};

  std::unique_ptr<Evaluator> other_evaluator;
  Seat other;
  if (opponent != nullptr) {
    other_evaluator = std::make_unique<CachingEvaluator>(Serve(*opponent, network));
    other.search = own.search;
  } else if (const std::optional<int> rollouts = OpponentRollouts(task.opponent()); !rollouts) {
    return absl::InvalidArgumentError("unknown opponent " + Quote(task.opponent()));
  } else if (*rollouts > 0) {
    other_evaluator =
        std::make_unique<RolloutEvaluator>(DeriveSeed(task.seed(), "rollouts", task.first_pair()));
    other.search.simulations = *rollouts;
  }
  other.evaluator = other_evaluator.get();

  std::vector<GameSetup> setups;
  for (int pair = 0; pair < task.pairs(); ++pair) {
    Rng rng(DeriveSeed(task.seed(), "pair", task.first_pair() + pair));
    const std::vector<Action> opening = RandomOpening(*model.game, task.opening_moves(), rng);
    setups.push_back({{own, other}, opening, rng.Next()});
    setups.push_back({{other, own}, opening, rng.Next()});
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<PlayedGame> games,
                        PlayGames(*model.game, setups, kParallelMatchGames, stop));
  v1::MatchResult result;
  for (const PlayedGame& game : games) {
    result.add_returns(game.outcome.ReturnFor(result.returns_size() % 2));
    result.add_fingerprints(game.Fingerprint());
  }
  return result;
}

}  // namespace agon::alphazero

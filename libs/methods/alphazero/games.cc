#include "methods/alphazero/games.h"

#include "base/text.h"
#include "methods/alphazero/search_options.h"
#include "methods/game_records.h"
#include "nn/cpu/cpu_network.h"
#include "play/batched_play.h"
#include "play/gtp/outside_engine.h"
#include "play/match.h"
#include "plugins/engine_flags.h"

namespace agon::alphazero {
namespace {

constexpr int kFirstRoundRotations = 8;

constexpr int kLargestBatchOnCpu = 8;

// A task comes from a config, and so may name an engine, but never a command.
absl::StatusOr<std::unique_ptr<Contestant>> EnterFixed(const Game& game, const std::string& name,
                                                       const std::stop_token& stop) {
  if (name.starts_with(kEnginePrefix)) return gtp::OutsideEngine(game, name, stop);
  if (const std::optional<int> rollouts = OpponentRollouts(name))
    return FixedOpponent(&game, *rollouts);
  return absl::InvalidArgumentError("unknown opponent " + Quote(name));
}

}  // namespace

std::unique_ptr<Evaluator> OnCpu(const BoardModel& model) {
  return std::make_unique<CpuNetwork>(model);
}

v1::SelfPlayTask FittedToCpu(v1::SelfPlayTask task) {
  task.mutable_self_play()->set_parallel_games(
      std::min(task.self_play().parallel_games(), kLargestBatchOnCpu));
  return task;
}

absl::StatusOr<TaskOutput> PlaySelfPlay(const v1::SelfPlayTask& task, const BoardModel& model,
                                        const std::stop_token& stop,
                                        const NetworkFactory& network) {
  const v1::SelfPlayConfig& config = task.self_play();
  EvaluationQueue queue(model.game->info(), network(model));
  Seat seat{.queue = &queue,
            .search = OptionsOf(task.search()),
            .early_temperature = static_cast<float>(config.temperature()),
            .early_moves = config.temperature_moves(),
            .late_temperature = static_cast<float>(config.final_temperature())};
  seat.search.noise_weight = static_cast<float>(config.noise_weight());
  seat.search.noise_alpha = static_cast<float>(config.noise_alpha());
  seat.search.gumbel_candidates = config.gumbel_candidates();
  if (config.has_gumbel_least_spread())
    seat.search.gumbel_least_spread = static_cast<float>(config.gumbel_least_spread());
  seat.search.score = BlendOf(task.search());

  std::vector<GameSetup> setups;
  for (int i = 0; i < task.games(); ++i) {
    Rng rng(DeriveSeed(task.seed(), "game", task.first_game() + i));
    const int length = static_cast<int>(rng.Below(config.max_opening_moves() + 1));
    setups.push_back({.seats = std::vector(model.game->info().players, seat),
                      .start = {.opening = RandomOpening(*model.game, length, rng),
                                .seed = rng.Next(),
                                .chance_seed = rng.Next()}});
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<PlayedGame> games,
                        PlayGames(*model.game, setups, config.parallel_games(), stop));

  TaskOutput output;
  v1::SelfPlayResult result;
  for (const PlayedGame& game : games) {
    v1::GameRecord record = ToRecord(model.game->info(), game);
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
  result.set_lookups(queue.counts().lookups);
  result.set_evaluations(queue.counts().evaluations);
  result.set_batches(queue.counts().batches);
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<v1::MatchResult> PlayMatch(const v1::MatchTask& task, const BoardModel& model,
                                          const BoardModel* opponent, const std::stop_token& stop,
                                          const NetworkFactory& network) {
  const auto enter = [&](const BoardModel& player) {
    return SearchingContestant(*model.game, network(player), OptionsOf(task.search()));
  };
  const std::unique_ptr<Contestant> own = enter(model);
  AGON_ASSIGN_OR_RETURN(
      const std::unique_ptr<Contestant> other,
      opponent != nullptr ? enter(*opponent) : EnterFixed(*model.game, task.opponent(), stop));
  const std::unique_ptr<Environment> environment = EnvironmentOf(model.game);
  const bool sequential = task.error_rate() > 0;
  const SequentialTest test = ScaledTo(environment->info(), {task.error_rate(), task.margin_elo()});
  MatchTally tally;
  v1::MatchResult result;
  const int first = RotationsFor(environment->info(), task.first_game());
  const int total = RotationsFor(environment->info(), task.first_game() + task.games()) - first;
  for (int done = 0; done < total;) {
    // Rounds grow, so that a long match fills the network's batches.
    const int left = total - done;
    const int count = sequential ? std::min(left, std::max(kFirstRoundRotations, done / 2)) : left;
    const Round round{task.seed(), first + done, count, task.opening_moves()};
    AGON_ASSIGN_OR_RETURN(const std::vector<Rotation> rotations,
                          PlayRound(*environment, *own, *other, round, stop));
    for (const Rotation& rotation : rotations) {
      v1::MatchResult::Rotation& sent = *result.add_rotations();
      for (const MatchGame& game : rotation) {
        sent.add_results(game.result);
        sent.add_fingerprints(game.fingerprint);
        sent.set_luck_seed(game.luck_seed);
      }
    }
    done += count;
    tally.Add(rotations);
    if (sequential && test.Judge(tally.distinct_scores()) != SequentialTest::Verdict::kUndecided) {
      break;
    }
  }
  return result;
}

}  // namespace agon::alphazero

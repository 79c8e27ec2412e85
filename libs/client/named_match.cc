#include "client/named_match.h"

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/text.h"
#include "client/model_source.h"
#include "games/registry.h"
#include "play/engine.h"
#include "play/game_episode.h"
#include "play/gtp/outside_engine.h"
#include "play/gtp/protocol.h"
#include "search/searchable.h"

namespace agon {
namespace {

// Threads take whole rounds, and the test is asked after each in order.
constexpr int kRoundRotations = 8;
constexpr int kEngineRoundRotations = 2;

constexpr int kUsualMatchSimulations = 200;

// What each thread makes its contestant from.
struct Entrant {
  std::string name;
  // Null for a fixed opponent or an outside engine.
  std::shared_ptr<const TrainedModel> model;
  Effort effort;

  // Whether it takes its time over one game after another.
  bool is_engine() const {
    return model ? effort.seconds && model->board_model() != nullptr : gtp::IsOutsideEngine(name);
  }

  absl::StatusOr<std::unique_ptr<Contestant>> Enter(const Environment& environment,
                                                    const std::stop_token& stop) const {
    const int simulations = effort.simulations.value_or(0);
    if (!is_engine())
      return model ? model->Enter(simulations) : FixedOpponent(environment.game(), simulations);
    if (!model) return gtp::OutsideEngine(*environment.game(), name, stop);
    const BoardModel& network = *model->board_model();
    return EngineContestant(std::make_shared<Engine>(network, network.precision(), effort));
  }
};

Effort EffortOf(const MatchOptions& options, size_t player) {
  const bool apart = player == 1 && options.second_simulations >= 0;
  const int simulations = apart ? options.second_simulations : options.simulations;
  Effort effort;
  if (options.seconds > 0) effort.seconds = options.seconds;
  if (simulations >= 0 || !effort.seconds)
    effort.simulations = simulations < 0 ? kUsualMatchSimulations : simulations;
  return effort;
}

absl::StatusOr<Entrant> LoadEntrant(const ClientOptions& client, const MatchOptions& options,
                                    size_t player) {
  const std::string& name = options.players[player];
  if (const std::optional<int> rollouts = OpponentRollouts(name))
    return Entrant{name, nullptr, {.simulations = rollouts}};
  if (name.starts_with("rollouts:")) {
    return absl::InvalidArgumentError(
        absl::StrCat("rollouts:N needs an N from 1 to ", kMaxRollouts, ", not ", Quote(name)));
  }
  if (gtp::IsOutsideEngine(name)) {
    AGON_RETURN_IF_ERROR(gtp::CommandOf(name).status());
    return Entrant{name};
  }
  AGON_ASSIGN_OR_RETURN(auto model, LoadTrainedModel(client, name, options.game));
  return Entrant{name, std::move(model), EffortOf(options, player)};
}

absl::StatusOr<std::shared_ptr<const Environment>> CommonGame(const MatchOptions& options,
                                                              std::span<const Entrant> entrants) {
  std::shared_ptr<const Environment> common;
  if (TraitsOf(options.game).value_or(Traits()).simultaneous) {
    return absl::InvalidArgumentError(
        "--game is for games with turns; a match in a world takes its game from the runs that "
        "play");
  }
  if (!options.game.empty()) {
    AGON_ASSIGN_OR_RETURN(std::shared_ptr<const Game> game, LoadGame(options.game));
    common = EnvironmentOf(std::move(game));
  }
  for (size_t i = 0; i < entrants.size(); ++i) {
    const std::shared_ptr<const TrainedModel>& model = entrants[i].model;
    if (!model) continue;
    if (!common) common = {model, &model->environment()};
    const std::string& own = model->environment().info().name;
    if (own != common->info().name) {
      return absl::InvalidArgumentError(absl::StrCat(
          options.players[i], " plays ", own, ", but the match is in ", common->info().name));
    }
  }
  if (!common) return absl::InvalidArgumentError("neither player is a model, so give --game");
  return common;
}

absl::Status CheckCanPlay(const Environment& environment, const Entrant& entrant) {
  if (!entrant.model && entrant.is_engine()) {
    if (const Game* game = environment.game()) return gtp::CheckFitsProtocol(game->info());
    return absl::InvalidArgumentError("an outside engine needs a game with turns");
  }
  const bool searches = entrant.effort.simulations != 0 &&
                        (!entrant.model || entrant.model->board_model() != nullptr);
  if (!searches) return absl::OkStatus();
  if (const Game* game = environment.game()) return CheckSearchable(game->info());
  return absl::InvalidArgumentError("rollouts:N needs a game with turns; play against random");
}

absl::StatusOr<int> OpeningMoves(const Environment& environment, int given) {
  constexpr int kUsual = 4;
  const Game* game = environment.game();
  if (game == nullptr && given > 0)
    return absl::InvalidArgumentError("--opening-moves is for games with turns");
  if (given >= 0) return given;
  return game == nullptr || VariesByItself(game->info()) ? 0 : kUsual;
}

// After a failure, `tally` has the rounds before it.
absl::Status PlayOnThreads(const Environment& game, const std::array<Entrant, 2>& entrants,
                           const MatchOptions& options, MatchTally& tally) {
  using Games = absl::StatusOr<std::vector<Rotation>>;
  const int rotations = RotationsFor(game.info(), options.games);
  // Engines fill no batches, and short rounds keep every thread busy to the end.
  const int length =
      std::ranges::any_of(entrants, &Entrant::is_engine) ? kEngineRoundRotations : kRoundRotations;
  const int count = (rotations + length - 1) / length;
  std::vector<std::promise<Games>> promises(count);
  std::vector<std::future<Games>> rounds(count);
  std::ranges::transform(promises, rounds.begin(), &std::promise<Games>::get_future);
  std::atomic<int> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    for (int index = next++; index < count && !stop.stop_requested(); index = next++) {
      promises[index].set_value(CatchExceptions([&]() -> Games {
        AGON_ASSIGN_OR_RETURN(const auto first, entrants[0].Enter(game, stop));
        AGON_ASSIGN_OR_RETURN(const auto second, entrants[1].Enter(game, stop));
        const int done = index * length;
        return PlayRound(game, *first, *second,
                         {static_cast<uint64_t>(options.seed), done,
                          std::min(length, rotations - done), options.opening_moves},
                         stop);
      }));
    }
  };
  std::vector<std::jthread> threads(std::min(options.threads, count));
  for (std::jthread& thread : threads) thread = std::jthread(work);

  for (std::future<Games>& round : rounds) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Rotation> played, round.get());
    tally.Add(played);
    if (options.stop_early &&
        options.test.Judge(tally.distinct_scores()) != SequentialTest::Verdict::kUndecided)
      break;
  }
  return absl::OkStatus();
}

// So that a late failure does not cost the games before it.
absl::Status WithResultsSoFar(const absl::Status& failure, const MatchOptions& options,
                              const MatchReport& report) {
  std::string message(failure.message());
  for (const auto& [first, second, tally] : report.meetings) {
    if (tally.rotations() == 0) continue;
    const auto [wins, draws, losses] = tally.results();
    absl::StrAppendFormat(&message, "\nbefore that, %s against %s: %d wins, %d draws, %d losses",
                          OnOneLine(options.players[first]), OnOneLine(options.players[second]),
                          wins, draws, losses);
  }
  return {failure.code(), message};
}

}  // namespace

absl::StatusOr<MatchReport> PlayNamedMatch(const ClientOptions& client,
                                           const MatchOptions& options) {
  if (options.players.size() > 2 && (options.second_simulations >= 0 || options.stop_early)) {
    return absl::InvalidArgumentError("--second-simulations and --stop-early are for two players");
  }
  std::vector<Entrant> entrants(options.players.size());
  for (size_t player = 0; player < entrants.size(); ++player) {
    AGON_ASSIGN_OR_RETURN(entrants[player], LoadEntrant(client, options, player));
  }
  AGON_ASSIGN_OR_RETURN(const auto game, CommonGame(options, entrants));
  if (game->info().seats == 2 && options.games % 2 != 0) {
    return absl::InvalidArgumentError("--games must be even: games come in pairs");
  }
  for (const Entrant& entrant : entrants) AGON_RETURN_IF_ERROR(CheckCanPlay(*game, entrant));
  MatchOptions settled = options;
  AGON_ASSIGN_OR_RETURN(settled.opening_moves, OpeningMoves(*game, options.opening_moves));
  settled.test = ScaledTo(game->info(), options.test);
  MatchReport report{.game = game->info(), .test = settled.test};
  for (int first = 0; first < std::ssize(entrants); ++first) {
    for (int second = first + 1; second < std::ssize(entrants); ++second) {
      report.meetings.push_back({first, second});
      const absl::Status played = PlayOnThreads(*game, {entrants[first], entrants[second]}, settled,
                                                report.meetings.back().tally);
      if (!played.ok()) return WithResultsSoFar(played, options, report);
    }
  }
  return report;
}

}  // namespace agon

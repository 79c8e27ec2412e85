#include "client/named_match.h"

#include <atomic>
#include <future>
#include <thread>

#include "base/status.h"
#include "base/text.h"
#include "client/model_source.h"
#include "games/registry.h"
#include "play/game_episode.h"
#include "search/searchable.h"

namespace agon {
namespace {

// Threads take whole rounds, and the test is asked after each in order.
constexpr int kRoundRotations = 8;

// What each thread makes its contestant from.
struct Entrant {
  // Null for a fixed opponent.
  std::shared_ptr<const TrainedModel> model;
  int simulations = 0;

  std::unique_ptr<Contestant> Enter(const Environment& environment) const {
    return model ? model->Enter(simulations) : FixedOpponent(environment.game(), simulations);
  }
};

absl::StatusOr<Entrant> LoadEntrant(const ClientOptions& client, const std::string& name,
                                    const std::string& game, int simulations) {
  if (const std::optional<int> rollouts = OpponentRollouts(name))
    return Entrant{nullptr, *rollouts};
  if (name.starts_with("rollouts:")) {
    return absl::InvalidArgumentError(
        absl::StrCat("rollouts:N needs an N from 1 to ", kMaxRollouts, ", not ", Quote(name)));
  }
  AGON_ASSIGN_OR_RETURN(auto model, LoadTrainedModel(client, name, game));
  return Entrant{std::move(model), simulations};
}

absl::StatusOr<std::shared_ptr<const Environment>> CommonGame(
    const MatchOptions& options, const std::array<Entrant, 2>& entrants) {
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
  const bool searches =
      entrant.simulations > 0 && (!entrant.model || entrant.model->board_model() != nullptr);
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

absl::StatusOr<MatchTally> PlayOnThreads(const Environment& game,
                                         const std::array<Entrant, 2>& entrants,
                                         const MatchOptions& options) {
  using Games = absl::StatusOr<std::vector<Rotation>>;
  const int rotations = RotationsFor(game.info(), options.games);
  const int count = (rotations + kRoundRotations - 1) / kRoundRotations;
  std::vector<std::promise<Games>> promises(count);
  std::vector<std::future<Games>> rounds(count);
  std::ranges::transform(promises, rounds.begin(), &std::promise<Games>::get_future);
  std::atomic<int> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    for (int index = next++; index < count && !stop.stop_requested(); index = next++) {
      promises[index].set_value(CatchExceptions([&] {
        const std::unique_ptr<Contestant> first = entrants[0].Enter(game);
        const std::unique_ptr<Contestant> second = entrants[1].Enter(game);
        const int done = index * kRoundRotations;
        return PlayRound(game, *first, *second,
                         {static_cast<uint64_t>(options.seed), done,
                          std::min(kRoundRotations, rotations - done), options.opening_moves},
                         stop);
      }));
    }
  };
  std::vector<std::jthread> threads(std::min(options.threads, count));
  for (std::jthread& thread : threads) thread = std::jthread(work);

  MatchTally tally;
  for (std::future<Games>& round : rounds) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Rotation> played, round.get());
    tally.Add(played);
    if (options.stop_early &&
        options.test.Judge(tally.distinct_scores()) != SequentialTest::Verdict::kUndecided)
      break;
  }
  return tally;
}

}  // namespace

absl::StatusOr<MatchReport> PlayNamedMatch(const ClientOptions& client,
                                           const MatchOptions& options) {
  std::array<Entrant, 2> entrants;
  AGON_ASSIGN_OR_RETURN(entrants[0],
                        LoadEntrant(client, options.players[0], options.game, options.simulations));
  const int second_simulations =
      options.second_simulations < 0 ? options.simulations : options.second_simulations;
  AGON_ASSIGN_OR_RETURN(entrants[1],
                        LoadEntrant(client, options.players[1], options.game, second_simulations));
  AGON_ASSIGN_OR_RETURN(const auto game, CommonGame(options, entrants));
  if (game->info().seats == 2 && options.games % 2 != 0) {
    return absl::InvalidArgumentError("--games must be even: games come in pairs");
  }
  for (const Entrant& entrant : entrants) AGON_RETURN_IF_ERROR(CheckCanPlay(*game, entrant));
  MatchOptions settled = options;
  AGON_ASSIGN_OR_RETURN(settled.opening_moves, OpeningMoves(*game, options.opening_moves));
  settled.test = ScaledTo(game->info(), options.test);
  AGON_ASSIGN_OR_RETURN(MatchTally tally, PlayOnThreads(*game, entrants, settled));
  return MatchReport{game->info(), std::move(tally), settled.test};
}

}  // namespace agon

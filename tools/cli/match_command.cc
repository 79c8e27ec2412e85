// match.

#include <atomic>
#include <cmath>
#include <future>
#include <iostream>
#include <numeric>
#include <thread>

#include "absl/strings/str_format.h"
#include "base/host.h"
#include "base/text.h"
#include "games/registry.h"
#include "play/match.h"
#include "search/searchable.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

// Threads take whole rounds, and the test is asked after each in order. So the result does not
// depend on the number of threads.
constexpr int kRoundRotations = 8;

struct MatchArgs {
  std::array<std::string, 2> players;
  std::string game;
  int games = 200;
  int simulations = 200;
  int second_simulations = -1;
  int opening_moves = 4;
  int seed = 42;
  int threads = UsableCores();
  bool stop_early = false;
  SequentialTest test;
  bool json = false;
};

// What each thread makes its contestant from.
struct Entrant {
  std::optional<Checkpoint> model;
  int simulations = 0;

  Contestant Enter() const {
    if (!model) return Contestant(simulations);
    return {model->game->info(), std::make_unique<CpuNetwork>(*model),
            model->SearchWith(simulations)};
  }
};

absl::StatusOr<Entrant> LoadEntrant(const Globals& globals, const std::string& name,
                                    int simulations) {
  if (const std::optional<int> rollouts = OpponentRollouts(name))
    return Entrant{std::nullopt, *rollouts};
  if (name.starts_with("rollouts:")) {
    return absl::InvalidArgumentError(
        absl::StrCat("rollouts:N needs an N from 1 to ", kMaxRollouts, ", not ", Quote(name)));
  }
  AGON_ASSIGN_OR_RETURN(Checkpoint model, LoadBoardGameModel(globals, name));
  return Entrant{std::move(model), simulations};
}

absl::StatusOr<std::shared_ptr<const Game>> CommonGame(const MatchArgs& args,
                                                       const std::array<Entrant, 2>& entrants) {
  std::shared_ptr<const Game> game;
  if (!args.game.empty()) {
    AGON_ASSIGN_OR_RETURN(game, LoadGame(args.game));
  }
  for (size_t i = 0; i < entrants.size(); ++i) {
    const std::optional<Checkpoint>& model = entrants[i].model;
    if (!model) continue;
    if (!game) game = model->game;
    if (model->game->info().spec != game->info().spec) {
      return absl::InvalidArgumentError(absl::StrCat(args.players[i], " plays ",
                                                     model->game->info().spec,
                                                     ", but the match is in ", game->info().spec));
    }
  }
  if (!game) return absl::InvalidArgumentError("neither player is a model, so give --game");
  return game;
}

absl::StatusOr<MatchTally> PlayOnThreads(const Game& game, const std::array<Entrant, 2>& entrants,
                                         const MatchArgs& args) {
  using Games = absl::StatusOr<std::vector<Rotation>>;
  const int rotations = RotationsFor(game.info(), args.games);
  const int count = (rotations + kRoundRotations - 1) / kRoundRotations;
  std::vector<std::promise<Games>> promises(count);
  std::vector<std::future<Games>> rounds(count);
  std::ranges::transform(promises, rounds.begin(), &std::promise<Games>::get_future);
  std::atomic<int> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    for (int index = next++; index < count && !stop.stop_requested(); index = next++) {
      promises[index].set_value(CatchExceptions([&] {
        Contestant first = entrants[0].Enter();
        Contestant second = entrants[1].Enter();
        const int done = index * kRoundRotations;
        return PlayRound(game, first, second,
                         {static_cast<uint64_t>(args.seed), done,
                          std::min(kRoundRotations, rotations - done), args.opening_moves},
                         stop);
      }));
    }
  };
  std::vector<std::jthread> threads(std::min(args.threads, count));
  for (std::jthread& thread : threads) thread = std::jthread(work);

  MatchTally tally;
  for (std::future<Games>& round : rounds) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Rotation> played, round.get());
    tally.Add(played);
    if (args.stop_early &&
        args.test.Judge(tally.distinct_scores()) != SequentialTest::Verdict::kUndecided)
      break;
  }
  return tally;
}

// The first player's mean advantage, in the game's returns, at this score.
double Advantage(const GameInfo& info, double score) {
  return (2 * score - 1) * LargestAdvantage(info);
}

// Elo ratings describe only wins and losses between two players.
bool HasElo(const GameInfo& info) { return info.players == 2 && !info.payoffs; }

std::string DescribeLead(const GameInfo& info, const MatchTally& tally) {
  const auto [score, low, high] = tally.Score();
  if (HasElo(info)) {
    return absl::StrFormat("Elo %+.0f (%+.0f to %+.0f)", EloOf(score), EloOf(low), EloOf(high));
  }
  const std::string advantage = absl::StrFormat("%+.3f (%+.3f to %+.3f)", Advantage(info, score),
                                                Advantage(info, low), Advantage(info, high));
  if (PayoffsOf(info).zero_sum) return "mean return " + advantage;
  return absl::StrFormat("mean return %+.3f, advantage %s", tally.MeanReturn(), advantage);
}

void PrintResult(const MatchArgs& args, const GameInfo& info, const MatchTally& tally) {
  const auto [wins, draws, losses] = tally.results();
  const auto [score, low, high] = tally.Score();
  const std::array<std::string, 3> verdicts = {
      "undecided", args.players[0] + " is stronger",
      absl::StrCat(args.players[0], " does not lead by ", args.test.margin_elo, " Elo")};
  std::cout << absl::StrFormat(
      "%s against %s: %d wins, %d draws, %d losses; %d distinct games\n"
      "score %.1f%% (%.1f to %.1f), %s\n"
      "at an error rate of %g: %s\n",
      args.players[0], args.players[1], wins, draws, losses, tally.distinct_games(), 100 * score,
      100 * low, 100 * high, DescribeLead(info, tally), args.test.error_rate,
      verdicts[static_cast<size_t>(args.test.Judge(tally.distinct_scores()))]);
}

// Entry k counts the pairs of games in which the first player scored k half-points out of four.
std::array<int64_t, 5> PairCounts(const MatchTally& tally) {
  std::array<int64_t, 5> pairs{};
  for (const auto& [score, times] : tally.scores()) pairs[std::lround(4 * score)] += times;
  return pairs;
}

Json ResultAsJson(const MatchArgs& args, const GameInfo& info, const MatchTally& tally) {
  Json json = {{"game", info.spec}, {"players", args.players}};
  json.update(tally.ToJson());
  if (HasElo(info)) json["pairs"] = PairCounts(tally);
  const auto [score, low, high] = tally.Score();
  json.update({{"mean_return", tally.MeanReturn()},
               {"advantage", Advantage(info, score)},
               {"advantage_low", Advantage(info, low)},
               {"advantage_high", Advantage(info, high)},
               {"p_value", SequentialTest::PValue(tally.distinct_scores())},
               {"verdict", VerdictName(args.test.Judge(tally.distinct_scores()))}});
  return json;
}

void WarnOfRepeats(const GameInfo& info, const MatchTally& tally) {
  if (2 * tally.distinct_rotations() >= tally.rotations()) return;
  std::cerr << "only " << tally.distinct_rotations() << " of the " << tally.rotations()
            << (info.players == 2 ? " pairs" : " rotations")
            << " differ, and a repeat is no new evidence; raise --opening-moves\n";
}

absl::Status Match(const Globals& globals, const MatchArgs& args) {
  std::array<Entrant, 2> entrants;
  AGON_ASSIGN_OR_RETURN(entrants[0], LoadEntrant(globals, args.players[0], args.simulations));
  AGON_ASSIGN_OR_RETURN(
      entrants[1],
      LoadEntrant(globals, args.players[1],
                  args.second_simulations < 0 ? args.simulations : args.second_simulations));
  AGON_ASSIGN_OR_RETURN(const auto game, CommonGame(args, entrants));
  const GameInfo& info = game->info();
  if (info.players == 2 && args.games % 2 != 0) {
    return absl::InvalidArgumentError("--games must be even: games come in pairs");
  }
  if (entrants[0].simulations + entrants[1].simulations > 0) {
    AGON_RETURN_IF_ERROR(CheckSearchable(info));
  }
  AGON_ASSIGN_OR_RETURN(const MatchTally tally, PlayOnThreads(*game, entrants, args));
  WarnOfRepeats(info, tally);
  if (args.json) {
    PrintJson(ResultAsJson(args, info, tally));
  } else {
    PrintResult(args, info, tally);
  }
  return absl::OkStatus();
}

}  // namespace

void AddMatchCommand(Cli& cli) {
  auto [match, args] =
      cli.Add("match", "Play two players against each other, and give the Elo", Match);
  match.Text("FIRST", args.players[0], "A MODEL, random, or rollouts:N. Results are for this one");
  match.Text("SECOND", args.players[1], "Likewise. It takes every other seat");
  match.Text("--game", args.game, "The game, if neither is a model");
  match.Number("--games", args.games, 2, 1'000'000,
               "Each opening is played from every seat; even for two players");
  match.Number("--simulations", args.simulations, 0, kMaxSimulations,
               "A model's simulations a move; 0 is the bare network");
  match.Number("--second-simulations", args.second_simulations, -1, kMaxSimulations,
               "The second model's; -1 is the same");
  match.Number("--opening-moves", args.opening_moves, 0, 1000, "Random moves in each opening");
  match.Number("--seed", args.seed, 0, INT32_MAX, "For openings, dice and playouts");
  match.Number("--threads", args.threads, 1, 1024, "The result is the same for any number");
  match.Flag("--stop-early", args.stop_early, "Stop once the sequential test has a verdict");
  match.Number("--error-rate", args.test.error_rate, 1e-9, 0.5, "The chance of each wrong verdict");
  match.Number("--margin", args.test.margin_elo, 1.0, 1000.0,
               "The least lead that matters, in Elo");
  match.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon

// match.

#include <iostream>

#include "client/named_match.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct MatchArgs : MatchOptions {
  bool json = false;
};

// The first player's mean advantage, in the game's returns, at this score.
double Advantage(const EnvironmentInfo& info, double score) {
  return (2 * score - 1) * LargestAdvantage(info);
}

std::string DescribeLead(const EnvironmentInfo& info, const MatchTally& tally) {
  const auto [score, low, high] = tally.Score();
  if (info.has_elo) {
    return absl::StrFormat("Elo %+.0f (%+.0f to %+.0f)", EloOf(score), EloOf(low), EloOf(high));
  }
  const std::string advantage = absl::StrFormat("%+.3f (%+.3f to %+.3f)", Advantage(info, score),
                                                Advantage(info, low), Advantage(info, high));
  if (info.payoffs.zero_sum) return "mean return " + advantage;
  return absl::StrFormat("mean return %+.3f, advantage %s", tally.MeanReturn(), advantage);
}

std::string DescribeMargin(const EnvironmentInfo& info, const SequentialTest& test) {
  if (info.has_elo) return absl::StrCat(test.margin_elo, " Elo");
  return absl::StrFormat("%.3g a game", Advantage(info, ScoreOf(test.margin_elo)));
}

void PrintResult(const MatchArgs& args, const MatchReport& report) {
  const auto& [info, tally, test] = report;
  const auto [wins, draws, losses] = tally.results();
  const auto [score, low, high] = tally.Score();
  const std::array<std::string, 3> verdicts = {
      "undecided", args.players[0] + " is stronger",
      absl::StrCat(args.players[0], " does not lead by ", DescribeMargin(info, test))};
  std::cout << absl::StrFormat(
      "%s against %s: %d wins, %d draws, %d losses; %d distinct games\n"
      "score %.1f%% (%.1f to %.1f), %s\n"
      "at an error rate of %g: %s\n",
      args.players[0], args.players[1], wins, draws, losses, tally.distinct_games(), 100 * score,
      100 * low, 100 * high, DescribeLead(info, tally), args.test.error_rate,
      verdicts[static_cast<size_t>(test.Judge(tally.distinct_scores()))]);
}

// Entry k counts the pairs of games in which the first player scored k half-points out of four.
std::array<int64_t, 5> PairCounts(const MatchTally& tally) {
  std::array<int64_t, 5> pairs{};
  for (const auto& [score, times] : tally.scores()) pairs[std::lround(4 * score)] += times;
  return pairs;
}

Json ResultAsJson(const MatchArgs& args, const MatchReport& report) {
  const auto& [info, tally, test] = report;
  Json json = {{"game", info.name}, {"players", args.players}};
  json.update(tally.ToJson());
  if (info.has_elo) json["pairs"] = PairCounts(tally);
  const auto [score, low, high] = tally.Score();
  json.update({{"mean_return", tally.MeanReturn()},
               {"advantage", Advantage(info, score)},
               {"advantage_low", Advantage(info, low)},
               {"advantage_high", Advantage(info, high)},
               {"p_value", SequentialTest::PValue(tally.distinct_scores())},
               {"verdict", VerdictName(test.Judge(tally.distinct_scores()))}});
  return json;
}

void WarnOfRepeats(const EnvironmentInfo& info, const MatchTally& tally) {
  if (2 * tally.distinct_rotations() >= tally.rotations()) return;
  std::cerr << "only " << tally.distinct_rotations() << " of the " << tally.rotations()
            << (info.seats == 2 ? " pairs" : " rotations")
            << " differ, and a repeat is no new evidence; raise --opening-moves\n";
}

absl::Status Match(const Globals& globals, const MatchArgs& args) {
  AGON_ASSIGN_OR_RETURN(const MatchReport report, PlayNamedMatch(globals, args));
  WarnOfRepeats(report.game, report.tally);
  if (args.json) {
    PrintJson(ResultAsJson(args, report));
  } else {
    PrintResult(args, report);
  }
  return absl::OkStatus();
}

}  // namespace

void AddMatchCommand(Cli& cli) {
  auto [match, args] =
      cli.Add("match", "Play two players against each other, and give the Elo", Match);
  match.Text("FIRST", args.players[0],
             "A MODEL, a table, random, or rollouts:N. Results are for this one");
  match.Text("SECOND", args.players[1], "Likewise. It takes every other seat");
  match.Text("--game", args.game, "The game, if no player names it");
  match.Number("--games", args.games, 2, 1'000'000,
               "Each opening is played from every seat; even for two players");
  match.Number("--simulations", args.simulations, 0, kMaxSimulations,
               "A model's simulations a move; 0 is the bare network");
  match.Number("--second-simulations", args.second_simulations, -1, kMaxSimulations,
               "The second model's; -1 is the same");
  match.Number("--opening-moves", args.opening_moves, -1, 1000,
               "Random moves in each opening; -1 is 4, or 0 with chance or hidden information");
  match.Number("--seed", args.seed, 0, INT32_MAX, "For openings, dice and playouts");
  match.Number("--threads", args.threads, 1, 1024, "The result is the same for any number");
  match.Flag("--stop-early", args.stop_early, "Stop once the sequential test has a verdict");
  match.Number("--error-rate", args.test.error_rate, 1e-9, 0.5, "The chance of each wrong verdict");
  match.Number("--margin", args.test.margin_elo, 1.0, 1000.0,
               "The least lead that matters, in Elo");
  match.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon

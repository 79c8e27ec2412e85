// match.

#include <iostream>

#include "base/text.h"
#include "client/named_match.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct MatchArgs : MatchOptions {
  std::string first;
  std::vector<std::string> others;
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

void PrintResult(const MatchOptions& args, const MatchReport& report) {
  const auto& [info, meetings, test] = report;
  const MatchTally& tally = meetings[0].tally;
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

Json ResultAsJson(const MatchOptions& args, const MatchReport& report,
                  const MatchReport::Meeting& meeting) {
  const auto& [info, meetings, test] = report;
  const auto& [first, second, tally] = meeting;
  Json json = {{"game", info.name},
               {"players", Json::array({args.players[first], args.players[second]})}};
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

struct RatedPlayer {
  std::string name;
  Interval elo;
  double score = 0;
};

// The strongest first. The player that was named last is the anchor, and so the ratings' player 0.
std::vector<RatedPlayer> RatingList(const MatchOptions& args, const MatchReport& report) {
  const int last = static_cast<int>(args.players.size()) - 1;
  Ratings ratings;
  while (ratings.size() <= last) ratings.Add(/*similar=*/0);
  std::vector<Ratings::Pairing> pairings;
  std::vector<RatedPlayer> list(args.players.size());
  for (const auto& [first, second, tally] : report.meetings) {
    pairings.push_back(tally.AsPairing(last - first, last - second));
    list[first].score += tally.Score().estimate / last;
    list[second].score += (1 - tally.Score().estimate) / last;
  }
  ratings.Observe(pairings);
  for (int player = 0; player <= last; ++player) {
    list[player].name = args.players[player];
    list[player].elo = ratings.Lead(last - player);
  }
  std::ranges::stable_sort(list, std::greater(),
                           [](const RatedPlayer& rated) { return rated.elo.estimate; });
  return list;
}

void PrintRatings(const MatchOptions& args, const MatchReport& report) {
  std::cout << "   Elo    95% interval   Score  Player\n";
  for (const auto& [name, elo, score] : RatingList(args, report)) {
    std::cout << absl::StrFormat("%+6.0f  %+5.0f to %+5.0f  %5.1f%%  %s\n", elo.estimate, elo.low,
                                 elo.high, 100 * score, OnOneLine(name));
  }
}

Json RatingsAsJson(const MatchOptions& args, const MatchReport& report) {
  Json json = {{"game", report.game.name}, {"players", args.players}};
  for (const auto& [name, elo, score] : RatingList(args, report)) {
    json["ratings"].push_back({{"player", name},
                               {"elo", elo.estimate},
                               {"elo_low", elo.low},
                               {"elo_high", elo.high},
                               {"score", score}});
  }
  for (const MatchReport::Meeting& meeting : report.meetings)
    json["matches"].push_back(ResultAsJson(args, report, meeting));
  return json;
}

absl::Status Match(const Globals& globals, const MatchArgs& args) {
  if (args.others.empty()) return absl::InvalidArgumentError("SECOND is required");
  MatchOptions options = static_cast<const MatchOptions&>(args);
  options.players = {args.first};
  options.players.insert(options.players.end(), args.others.begin(), args.others.end());
  AGON_ASSIGN_OR_RETURN(const MatchReport report, PlayNamedMatch(globals, options));
  for (const MatchReport::Meeting& meeting : report.meetings)
    WarnOfRepeats(report.game, meeting.tally);
  const bool many = options.players.size() > 2;
  if (args.json) {
    PrintJson(many ? RatingsAsJson(options, report)
                   : ResultAsJson(options, report, report.meetings[0]));
  } else {
    (many ? PrintRatings : PrintResult)(options, report);
  }
  return absl::OkStatus();
}

}  // namespace

void AddMatchCommand(Cli& cli) {
  auto [match, args] =
      cli.Add("match", "Play two or more players against each other, and give their Elo", Match);
  match.Text(
      "FIRST", args.first,
      "A MODEL, a table, random, rollouts:N, gtp:COMMAND or engine:NAME. Results are for this one");
  match.Repeated(
      "SECOND", args.others,
      "Likewise. It takes every other seat. With more players, all meet all, for a rating list");
  match.Text("--game", args.game, "The game, if no player names it");
  match.Number("--games", args.games, 2, 1'000'000,
               "Each opening is played from every seat; even for two players");
  match.Number("--simulations", args.simulations, 0, kMaxSimulations,
               "A model's simulations a move; 0 is the bare network. Without --seconds, 200");
  match.Number("--seconds", args.seconds, 0.0, 1e6, "A model's seconds a move; 0 is no limit");
  match.Number("--second-simulations", args.second_simulations, -1, kMaxSimulations,
               "The second model's; -1 is the same");
  match.Number("--opening-moves", args.opening_moves, -1, 1000,
               "Random moves in each opening; -1 is 4, or 0 with chance or hidden information");
  match.Number("--seed", args.seed, 0, INT32_MAX, "For openings, dice and playouts");
  match.Number("--threads", args.threads, 1, 1024,
               "Games at once. Without --seconds, the result is the same for any number");
  match.Flag("--stop-early", args.stop_early, "Stop once the sequential test has a verdict");
  match.Number("--error-rate", args.test.error_rate, 1e-9, 0.5, "The chance of each wrong verdict");
  match.Number("--margin", args.test.margin_elo, 1.0, 1000.0,
               "The least lead that matters, in Elo");
  match.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon

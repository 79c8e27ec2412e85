// Best responses in random small games, against a trial of every pure strategy.

#include "absl/strings/str_format.h"
#include "base/random.h"
#include "games/chance.h"
#include "games/gambit/game_file.h"
#include "solvers/solve.h"
#include "tests/support/matchers.h"
#include "tests/support/random_tree_game.h"

namespace agon {
namespace {

// Writes an .efg file in which each move is shown to a random set of players.
class RandomGameWriter {
 public:
  RandomGameWriter(int players, bool constant_sum, uint64_t seed)
      : players_(players), constant_sum_(constant_sum), rng_(seed) {}

  std::string Write() {
    text_ = "EFG 2 R \"\" {";
    for (int i = 0; i < players_; ++i) text_ += " \"\"";
    text_ += " }\n";
    AddNode(/*depth=*/0, {});
    return text_;
  }

 private:
  void AddNode(int depth, PerPlayer<std::string> knowledge) {
    if (depth == 4 || (depth > 1 && rng_.Below(4) == 0)) {
      absl::StrAppend(&text_, "t \"\" ", NewOutcome(), "\n");
      return;
    }
    const std::string outcome = rng_.Below(5) == 0 ? NewOutcome() : "0";
    const auto mover = static_cast<Player>(rng_.Below(players_ + 1));
    const int actions = mover == players_ ? AddChance() : AddDecision(mover, knowledge[mover]);
    absl::StrAppend(&text_, " } ", outcome, "\n");
    const uint64_t watchers = rng_.Next() & rng_.Next();
    for (int action = 0; action < actions; ++action) {
      PerPlayer<std::string> next = knowledge;
      for (Player player = 0; player < players_; ++player) {
        if (player == mover) absl::StrAppend(&next[player], " did ", action);
        if (player != mover && (watchers >> player & 1) != 0)
          absl::StrAppend(&next[player], " saw ", action);
      }
      AddNode(depth + 1, next);
    }
  }

  int AddChance() {
    const uint64_t sevenths = rng_.Below(8);
    absl::StrAppendFormat(&text_, R"(c "" %d "" { "" %d/7 "" %d/7)", ++numbers_, sevenths,
                          7 - sevenths);
    return 2;
  }

  int AddDecision(Player player, const std::string& knowledge) {
    const int set = sets_[player].try_emplace(knowledge, ++numbers_).first->second;
    const int actions = set % 4 == 0 ? 3 : 2;
    absl::StrAppendFormat(&text_, R"(p "" %d %d "" {)", player + 1, set);
    for (int i = 0; i < actions; ++i) text_ += " \"\"";
    return actions;
  }

  std::string NewOutcome() {
    std::string text = absl::StrCat(++numbers_, " \"\" {");
    int sum = 0;
    for (Player player = 0; player < players_; ++player) {
      const int drawn = static_cast<int>(rng_.Below(19)) - 9;
      absl::StrAppend(&text, " ", constant_sum_ && player == players_ - 1 ? -sum : drawn);
      sum += drawn;
    }
    return text + " }";
  }

  int players_;
  bool constant_sum_;
  Rng rng_;
  std::string text_;
  int numbers_ = 0;
  PerPlayer<std::map<std::string, int>> sets_;
};

// Knows nothing of sequences: it plays the game out under each of a player's pure strategies.
class BruteForce {
 public:
  explicit BruteForce(const TabularGame& game) : game_(game) {}

  double Value(const PolicyTable& policy, Player player) const {
    return Expected(policy, player, *game_.game()->NewState(), {});
  }

  double BestResponse(PolicyTable policy, Player player, size_t decision = 0) const {
    const std::span<const int32_t> starts = game_.SlotStarts(player);
    if (decision + 1 == starts.size()) return Value(policy, player);
    double best = -HUGE_VAL;
    for (int32_t chosen = starts[decision]; chosen < starts[decision + 1]; ++chosen) {
      for (int32_t slot = starts[decision]; slot < starts[decision + 1]; ++slot) {
        policy[player][slot] = slot == chosen ? 1 : 0;
      }
      best = std::max(best, BestResponse(policy, player, decision + 1));
    }
    return best;
  }

 private:
  double Expected(const PolicyTable& policy, Player player, const State& state,
                  std::vector<Action> history) const {
    if (state.outcome()) return state.Returns()[player];
    std::vector<Action> legal;
    state.LegalActions(legal);
    std::vector<double> probabilities;
    if (ChanceMoves(state)) {
      probabilities = ChanceProbabilities(state, legal);
    } else {
      const auto slots = game_.Find(state.mover(), DecisionKey(*game_.game(), state, history));
      const auto first = policy[state.mover()].begin() + slots.value_or(SlotRange()).first;
      probabilities.assign(first, first + std::ssize(legal));
    }
    double value = 0;
    history.emplace_back();
    for (size_t i = 0; i < legal.size(); ++i) {
      if (probabilities[i] == 0) continue;
      const std::unique_ptr<State> next = state.Clone();
      next->Play(history.back() = legal[i]);
      value += probabilities[i] * Expected(policy, player, *next, history);
    }
    return value;
  }

  const TabularGame& game_;
};

// Returns how many best responses were few enough to try.
int CompareWithBruteForce(std::shared_ptr<const Game> rules, uint64_t seed) {
  const auto game = EnumerateGame(std::move(rules), 10'000).value();
  Rng rng(DeriveSeed(seed, "policy"));
  const auto at_random = [&](const Decision& /*decision*/, std::span<double> weights) {
    for (double& weight : weights) weight = rng.Below(5) == 0 ? 0 : rng.Uniform();
  };
  const PolicyTable policy = Tabulate(*game, at_random).value();
  const ExactValues exact = game->Evaluate(policy, {}).value();
  const BruteForce brute_force(*game);
  int compared = 0;
  for (Player player = 0; player < game->players(); ++player) {
    EXPECT_NEAR(exact.values[player], brute_force.Value(policy, player), 1e-10) << seed;
    if (game->SlotStarts(player).back() > 17) continue;
    EXPECT_NEAR(exact.best_response_values[player], brute_force.BestResponse(policy, player), 1e-10)
        << seed;
    ++compared;
  }
  return compared;
}

TEST(BruteForce, AgreesWithTheSequenceForm) {
  int compared = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const std::string text = RandomGameWriter(1 + seed % 4, false, seed).Write();
    compared += CompareWithBruteForce(ParseGameFile(text).value(), seed);
  }
  EXPECT_GT(compared, 400);
}

TEST(BruteForce, AgreesWithBackwardInduction) {
  int compared = 0;
  for (int seed = 0; seed < 90; ++seed) {
    compared +=
        CompareWithBruteForce(std::make_shared<RandomTreeGame>(1 + seed % 3, false, seed), seed);
  }
  EXPECT_GT(compared, 80);
}

TEST(BruteForce, CfrSolvesRandomZeroSumGames) {
  for (int seed = 0; seed < 60; ++seed) {
    const auto game =
        EnumerateGame(ParseGameFile(RandomGameWriter(2, true, seed).Write()).value(), 10'000)
            .value();
    const SolveOptions options{.target = 1e-3, .variant = kCfrVariants[seed % kCfrVariants.size()]};
    const Solution solution =
        SolveGame(*game, options, [](const Solution&) { return true; }).value();
    EXPECT_LE(solution.values.NashConv(), 1e-3) << seed;
  }
}

}  // namespace
}  // namespace agon

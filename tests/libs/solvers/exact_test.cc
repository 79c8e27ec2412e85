#include <cmath>
#include <numeric>

#include "games/worlds/matrix_presets.h"
#include "methods/temporal/strategies.h"
#include "solvers/worlds/world_table.h"
#include "tests/support/matchers.h"
#include "tests/support/temporal_games.h"

namespace agon {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr int64_t kEnoughStates = 1'000'000;

void Uniform(const Decision& /*decision*/, std::span<double> weights) {
  std::ranges::fill(weights, 1);
}

ExactValues Solve(const TemporalGame& game, Payment payment, ActionWeights policy = Uniform) {
  const auto table = WorldTable::Of(game, payment, kEnoughStates).value();
  return table->Evaluate(Tabulate(*table, policy).value(), {}).value();
}

TEST(Exact, UniformPlayHasTheKnownValues) {
  struct Row {
    std::string game;
    std::vector<double> values;
    std::vector<double> best_responses;
    double nashconv;
  };
  for (const Row& row : {Row{"stag_hunt", {.090909, .090909}, {.25, .25}, 7.0 / 22},
                         Row{"classic_2", {.533015, .435514}, {.991261, .999985}, 1.022717},
                         Row{"capture_2", {.251458, .748542}, {.998302, .999985}, .998287}}) {
    const auto [values, best, upper_bound] = Solve(MakeTemporalGame(row.game), Payment::kObjective);
    EXPECT_FALSE(upper_bound);
    EXPECT_THAT(values, Pointwise(DoubleNear(1e-6), row.values)) << row.game;
    EXPECT_THAT(best, Pointwise(DoubleNear(1e-6), row.best_responses)) << row.game;
    EXPECT_NEAR(best[0] + best[1] - values[0] - values[1], row.nashconv, 1e-6) << row.game;
  }
}

TEST(Exact, EachGameReachesTheKnownNumberOfStates) {
  for (const auto& [name, states] : std::map<std::string, int>{{"stag_hunt", 7},
                                                               {"classic_2", 1100},
                                                               {"classic_3", 27'412},
                                                               {"gift_refinements", 13'608},
                                                               {"chemistry", 369'360}}) {
    EXPECT_EQ(
        BuildMarkovModel(MakeTemporalGame(name), Payment::kObjective, states).value().states.size(),
        states)
        << name;
  }
}

TEST(Exact, AGameOverTheLimitIsRefused) {
  const auto build = [](const char* name, int64_t limit) {
    return BuildMarkovModel(MakeTemporalGame(name), Payment::kObjective, limit).status();
  };
  EXPECT_THAT(build("classic_2", 1099), Fails(Code::kResourceExhausted, "more than 1099 states"));
  EXPECT_THAT(build("coins", kEnoughStates), Fails(Code::kResourceExhausted, "too many states"));
}

TEST(Exact, PayoffsSumOverTheHorizon) {
  const ExactValues dilemma =
      Solve(MakeTemporalGame("prisoners_dilemma", {}, 10), Payment::kShaped);
  EXPECT_THAT(dilemma.values, Each(DoubleNear(22.5, 1e-9)));
  EXPECT_THAT(dilemma.best_response_values, Each(DoubleNear(30, 1e-9)));
  for (const char* name : {"matching_pennies", "rock_paper_scissors"}) {
    EXPECT_THAT(Solve(MakeTemporalGame(name), Payment::kShaped).best_response_values,
                Each(DoubleNear(0, 1e-9)));
  }
}

TEST(Exact, TheDeviatorKnowsTheTime) {
  // Against tit for tat, it cooperates until the last round.
  const TemporalGame game = MakeTemporalGame("prisoners_dilemma", {}, 10);
  const auto tit_for_tat = [](const Decision& decision, std::span<double> weights) {
    weights[1] = static_cast<double>(
        std::ranges::count(decision.features, Feature{decision.player == 0 ? 3 : 1}));
    weights[0] = 1 - weights[1];
  };
  const ExactValues exact = Solve(game, Payment::kShaped, tit_for_tat);
  EXPECT_THAT(exact.values, ElementsAre(30, 30));
  EXPECT_THAT(exact.best_response_values, ElementsAre(32, 32));
}

TEST(Exact, PlayersMayHaveDifferentActions) {
  const std::shared_ptr<const World> world =
      LoadMatrixGame(
          "matrix",
          PayoffTable{
              {"up", "down"}, {"x", "y", "z"}, {{6, 0, 0}, {1, 1, 1}}, {{0, 2, 8}, {0, 2, 0}}})
          .value();
  const TemporalGame game(world, 1, std::vector(2, ParseObjective("true", {}).value()));
  const ExactValues exact = Solve(game, Payment::kShaped);
  EXPECT_THAT(exact.values, Pointwise(DoubleNear(1e-9), {1.5, 2.0}));
  EXPECT_THAT(exact.best_response_values, Pointwise(DoubleNear(1e-9), {2.0, 4.0}));
}

TEST(Exact, AgreesWithPlayedEpisodesOfArbitraryNetworks) {
  constexpr int kEpisodes = 3000;
  for (const char* name : {"stag_hunt", "classic_2", "capture_3", "gift_refinements"}) {
    const TemporalGame game = MakeTemporalGame(name, {}, 16);
    auto profile = temporal::Profile::Untrained(name, game, {.hidden_units = 8}, 1);
    Rng rng(2);
    for (temporal::AgentModel& agent : profile.agents) {
      for (float& weight : agent.network.weights) weight += static_cast<float>(0.2 * rng.Normal());
    }
    const temporal::Strategies strategies = StrategiesOf(&profile);
    const auto by_network = [&](const Decision& decision, std::span<double> weights) {
      NetworkPolicy policy(strategies[decision.player]);
      std::ranges::copy(policy.Probabilities({.features = decision.features}, decision.legal),
                        weights.begin());
    };
    for (const Payment payment : {Payment::kObjective, Payment::kShaped}) {
      const ExactValues exact = Solve(game, payment, by_network);
      const int agent = payment == Payment::kShaped ? 1 : 0;
      std::vector<double> returns(kEpisodes);
      for (int seed = 0; seed < kEpisodes; ++seed)
        returns[seed] = temporal::PlayEpisode(game, strategies, seed).Return(agent, payment);
      const double mean = std::reduce(returns.begin(), returns.end()) / kEpisodes;
      const double variance =
          std::inner_product(returns.begin(), returns.end(), returns.begin(), 0.0) / kEpisodes -
          mean * mean;
      EXPECT_NEAR(mean, exact.values[agent], 1e-3 + 4 * std::sqrt(variance / kEpisodes)) << name;
      EXPECT_THAT(exact.best_response_values, Pointwise(testing::Ge(), exact.values));
    }
  }
}

}  // namespace
}  // namespace agon

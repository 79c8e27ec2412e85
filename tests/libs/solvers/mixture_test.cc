#include "solvers/mixture.h"

#include "agon/rng.h"
#include "games/registry.h"
#include "solvers/matrix_game.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

TEST(MatrixGame, NeitherPlayerGainsByLeavingTheSolutionOfARandomOne) {
  Rng rng(1);
  for (int round = 0; round < 500; ++round) {
    const size_t most = round % 50 == 0 ? 64 : 6;
    std::vector<std::vector<double>> payoffs(1 + rng.Below(most),
                                             std::vector<double>(1 + rng.Below(most)));
    // Few distinct payoffs make for ties, on which a careless simplex method cycles.
    for (std::vector<double>& row : payoffs) {
      for (double& cell : row)
        cell = round % 2 == 0 ? rng.Normal() : static_cast<double>(rng.Below(3));
    }
    const auto [rows, columns] = SolveZeroSum(payoffs);
    std::vector<double> by_row(rows.size());
    std::vector<double> by_column(columns.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < columns.size(); ++j) {
        by_row[i] += payoffs[i][j] * columns[j];
        by_column[j] += payoffs[i][j] * rows[i];
      }
    }
    ASSERT_NEAR(std::ranges::max(by_row), std::ranges::min(by_column), 1e-7) << round;
  }
}

TableMixture RandomMixture(const TabularGame& game, Rng& rng) {
  TableMixture mixture;
  for (const double weight : {0.5, 0.3, 0.2}) {
    PolicyTable table =
        Tabulate(game, [&](const Decision& /*decision*/, std::span<double> weights) {
          for (double& own : weights) own = std::pow(rng.Uniform(), 4);
        }).value();
    for (const Player player : {0, 1})
      mixture[player].push_back({weight, std::move(table[player])});
  }
  return mixture;
}

// The mixture's values by their definition, and best responses that are told the draw.
ExactValues MeanOverDraws(const TabularGame& game, const TableMixture& mixture) {
  ExactValues mean{.values = {0, 0}, .best_response_values = {0, 0}};
  for (const auto& [first_weight, first] : mixture[0]) {
    for (const auto& [second_weight, second] : mixture[1]) {
      const ExactValues pair = game.Evaluate({first, second}, {}).value();
      for (const Player player : {0, 1}) {
        mean.values[player] += first_weight * second_weight * pair.values[player];
        mean.best_response_values[player] +=
            first_weight * second_weight * pair.best_response_values[player];
      }
    }
  }
  return mean;
}

TEST(TableMixtures, WithPerfectRecallOneTableEarnsWhatTheDrawsDoAndHidesThem) {
  Rng rng(1);
  const auto game = EnumerateGame(LoadGame("leduc_poker").value(), 1'000'000).value();
  const TableMixture mixture = RandomMixture(*game, rng);
  const ExactValues merged = EvaluateMixture(*game, mixture, {}).value();
  const ExactValues told = MeanOverDraws(*game, mixture);
  EXPECT_FALSE(merged.upper_bound);
  EXPECT_THAT(merged.values, testing::Pointwise(testing::DoubleNear(1e-9), told.values));
  EXPECT_LT(merged.NashConv(), told.NashConv() - 0.1);
}

TEST(TableMixtures, WhereATableForgetsTheValueIsOnlyABound) {
  Rng rng(1);
  const auto game = EnumerateGame(LoadGame("tic_tac_toe").value(), 1'000'000).value();
  TableMixture mixture = RandomMixture(*game, rng);
  EXPECT_THAT(MergeMixture(*game, mixture), Fails(Code::kResourceExhausted, "remembers"));
  EXPECT_TRUE(EvaluateMixture(*game, mixture, {})->upper_bound);
  for (std::vector<WeightedTable>& own : mixture) own = {{1, own[0].slots}};
  EXPECT_FALSE(EvaluateMixture(*game, mixture, {})->upper_bound);
}

}  // namespace
}  // namespace agon

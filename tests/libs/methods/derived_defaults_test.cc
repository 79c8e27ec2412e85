#include "config/render.h"
#include "nn/board_model.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

v1::Config Derived(const std::string& text, std::string_view initial_model = "") {
  ConfigBuilder builder;
  builder.ReadText(text, "mine.yaml");
  return AllMethods().ResolveNew(std::move(builder), initial_model).value();
}

TEST(DerivedDefaults, FollowTheGamesLengthCellsAndPoints) {
  const v1::AlphaZeroConfig go = Derived("alphazero: {game: go}").alphazero();
  const v1::AlphaZeroConfig four = Derived("alphazero: {game: connect_four}").alphazero();
  EXPECT_EQ(go.network().heads(), "cells");
  EXPECT_EQ(four.network().heads(), "dense");
  EXPECT_GT(go.training().ownership_weight() * go.search().score_weight(), 0);
  EXPECT_FALSE(four.search().has_score_weight());
  EXPECT_LT(go.self_play().games(), four.self_play().games() / 3);
  EXPECT_GT(go.training().value_lambda(), four.training().value_lambda());
  EXPECT_EQ(Derived("alphazero: {game: pig}").alphazero().self_play().gumbel_candidates(), 0);
}

TEST(DerivedDefaults, LeaveWrittenKeysAndThoseTunedWithThem) {
  const v1::AlphaZeroConfig config =
      Derived(
          "alphazero: {game: go, network: {head_channels: 4}, search: {simulations: 7}, "
          "self_play: {games: 10, gumbel_candidates: 0}, training: {learning_rate: 0.001}}")
          .alphazero();
  EXPECT_EQ(config.network().heads(), "dense");
  EXPECT_FALSE(config.search().has_initial_simulations());
  EXPECT_FALSE(config.self_play().has_initial_games());
  EXPECT_EQ(config.self_play().temperature(), 1);
  EXPECT_EQ(config.training().optimizer(), "adamw");
}

TEST(DerivedDefaults, TakeTheHeadsOfAnInitialModel) {
  EXPECT_EQ(Derived("alphazero: {game: go}", SerializeBoardModel(BusyModel("go")))
                .alphazero()
                .network()
                .heads(),
            "dense");
}

TEST(DerivedDefaults, AreWrittenOutSoThatTheyAreNeverDerivedAgain) {
  for (const char* text : {"alphazero: {game: othello}", "alphazero: {game: 'go(size=19)'}",
                           "temporal: {game: classic_2}"}) {
    const std::string resolved = ConfigToYaml(Derived(text));
    EXPECT_EQ(ConfigToYaml(Derived(resolved)), resolved);
    EXPECT_EQ(ConfigToYaml(ParseConfig(resolved).value()), resolved);
    EXPECT_NE(ConfigToYaml(ParseConfig(text).value()), resolved);
  }
}

TEST(DerivedDefaults, RegulariseOnlySmallWorldsAndRivalsMatrices) {
  for (const auto& [keys, exact] : {std::pair("game: classic_2", true),
                                    {"game: gift_refinements", true},
                                    {"game: matching_pennies, reward: payoff", true},
                                    {"game: prisoners_dilemma, reward: payoff", false},
                                    {"game: stag_hunt", false},
                                    {"game: chemistry", false},
                                    {"game: coins", false},
                                    {"game: classic_2, trainer: iql", false},
                                    {"game: classic_2, gamma: 1", false},
                                    {"game: classic_2, ippo: {exact_iterations: 0}", false}}) {
    const v1::IppoConfig ippo = Derived(absl::StrCat("temporal: {", keys, "}")).temporal().ippo();
    EXPECT_EQ(ippo.exact_iterations() > 0, exact) << keys;
    EXPECT_EQ(ippo.has_magnet_weight(), exact) << keys;
  }
}

TEST(DerivedDefaults, AKeyThatTheGameCannotUseIsRefused) {
  for (const auto& [keys, fault] :
       {std::pair("game: connect_four, network: {heads: cells}", "no places"),
        {"game: hex, search: {score_weight: 0.5}", "won on points"},
        {"game: hex, training: {ownership_weight: 1}", "with owners"},
        {"game: hex, network: {heads: cells, head_channels: 4}", "dense heads"},
        {"game: hex, evaluation: {opponents: ['gtp:/bin/true']}", "engine:NAME"},
        {"game: pig, evaluation: {opponents: ['engine:any']}", "without chance"}}) {
    EXPECT_THAT(ParseConfig(absl::StrCat("alphazero: {", keys, "}")), IsRefused(fault));
  }
}

}  // namespace
}  // namespace agon

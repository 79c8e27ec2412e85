// Exact values and CFR, against figures from OpenSpiel 2.0.2 and from linear programs.

#include "agon/rng.h"
#include "games/conformance.h"
#include "games/registry.h"
#include "solvers/game_walk.h"
#include "solvers/solve.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

std::unique_ptr<TabularGame> Listed(std::string_view spec) {
  return EnumerateGame(LoadGame(spec).value(), 1'000'000).value();
}

ExactValues OfUniformPlay(const TabularGame& game) {
  return game.Evaluate(UniformTable(game), {}).value();
}

int64_t DecisionsOf(const TabularGame& game, Player player) {
  return std::ssize(game.SlotStarts(player)) - 1;
}

Solution SolvedTo(const TabularGame& game, const SolveOptions& options) {
  return SolveGame(game, options, [](const Solution&) { return true; }).value();
}

TEST(HiddenGames, TheirTreesAndUniformPlayHaveTheKnownFigures) {
  struct Row {
    std::string spec;
    int histories;
    int leaves;
    int decisions;
    std::vector<double> best_responses;
    double nashconv;
  };
  const std::vector<Row> rows = {
      {"kuhn_poker", 58, 30, 6, {0.5, 0.4166666667}, 0.9166666667},
      {"kuhn_poker(players=3)", 617, 312, 16, {0.78125, 0.6458333333, 0.6354166667}, 2.0625},
      {"leduc_poker", 9457, 5520, 468, {2.0875, 2.6597222222}, 4.7472222222},
      {"leduc_poker(players=3)",
       1'831'601,
       1'043'952,
       8600,
       {3.8349361359, 4.0768056933, 4.6994795111},
       12.6112213404},
      {"liars_dice", 294'883, 147'420, 12'288, {0.7954916226, 0.7659970238}, 1.5614886464},
      {"goofspiel", 26'931, 14'400, 1062, {0.775, 0.775}, 1.55}};
  for (const Row& row : rows) {
    SCOPED_TRACE(row.spec);
    const auto game = Listed(row.spec);
    int histories = 0;
    GameWalk walk(*game->game());
    do ++histories;
    while (walk.Next());
    EXPECT_EQ(histories, row.histories);
    EXPECT_EQ(game->states(), row.histories - row.leaves);
    for (Player player = 0; player < game->players(); ++player) {
      EXPECT_EQ(DecisionsOf(*game, player), row.decisions);
    }
    const ExactValues exact = OfUniformPlay(*game);
    EXPECT_THAT(exact.best_response_values,
                testing::Pointwise(testing::DoubleNear(1e-9), row.best_responses));
    EXPECT_NEAR(exact.NashConv(), row.nashconv, 1e-9);
  }
}

TEST(HiddenGames, EveryOptionConforms) {
  for (const char* spec :
       {"kuhn_poker(players=8)", "leduc_poker(players=3)", "leduc_poker(players=8)",
        "liars_dice(sides=2)", "liars_dice(sides=20)", "goofspiel(cards=2)", "goofspiel(cards=13)",
        "phantom_ttt(abrupt=1)", "dark_hex(abrupt=1)"}) {
    EXPECT_OK(CheckConformance(*LoadGame(spec).value(), 300));
  }
}

TEST(HiddenGames, StoredTablesKeepTheirOrder) {
  const auto first_keys = [](std::string_view spec) {
    std::vector<std::string> keys;
    Listed(spec)->ForEachDecision(0, [&](const Decision& decision) {
      if (keys.size() < 4) keys.emplace_back(decision.key);
    });
    return keys;
  };
  EXPECT_THAT(first_keys("kuhn_poker"), ElementsAre("J", "Jpb", "Q", "Qpb"));
  EXPECT_THAT(first_keys("dark_hex"), ElementsAre("x:", "x:a1", "x:a1b1", "x:a1b1c1"));
}

TEST(PerfectInformation, PigsPositionsAreMergedAndSolvedByInduction) {
  struct Row {
    std::string spec;
    std::vector<double> best_responses;
    double value;
  };
  for (const Row& row :
       {Row{"pig(target=6,sides=3,moves=8)", {0.4971564929, 0.3258601966}, 0.2048468221},
        Row{"pig(target=10,sides=6,moves=12)", {0.8221506077, 0.6037106085}, 0.4186049239}}) {
    const auto game = Listed(row.spec);
    EXPECT_LT(game->states(), 20'000);
    EXPECT_THAT(OfUniformPlay(*game).best_response_values,
                testing::Pointwise(testing::DoubleNear(1e-9), row.best_responses));
    const Solution solution = SolvedTo(*game, {});
    EXPECT_NEAR(solution.values.values[0], row.value, 1e-9);
    EXPECT_NEAR(solution.values.NashConv(), 0, 1e-12);
  }
}

TEST(PerfectInformation, AGameIsRefusedJustPastTheLimitAndMayBeVeryDeep) {
  EXPECT_OK(EnumerateGame(LoadGame("tic_tac_toe").value(), 4520));
  EXPECT_THAT(EnumerateGame(LoadGame("tic_tac_toe").value(), 4519),
              Fails(Code::kResourceExhausted, "more than 4519 positions"));
  EXPECT_GT(OfUniformPlay(*Listed("pig(target=2,sides=2,moves=10000)")).NashConv(), 0.1);
}

struct PhantomRow {
  std::string spec;
  std::array<int64_t, 2> decisions;
  double value;
  double best_response;
  double nashconv;
};

void ExpectPhantomFigures(const PhantomRow& row) {
  const auto game = Listed(row.spec);
  EXPECT_EQ((std::array{DecisionsOf(*game, 0), DecisionsOf(*game, 1)}), row.decisions);
  const ExactValues exact = OfUniformPlay(*game);
  EXPECT_NEAR(exact.values[0], row.value, 1e-9);
  EXPECT_NEAR(exact.values[1], -row.value, 1e-9);
  EXPECT_NEAR(exact.best_response_values[0], row.best_response, 1e-9);
  EXPECT_NEAR(exact.NashConv(), row.nashconv, 1e-9);
}

TEST(PhantomGames, TheClassicalOnesHaveTheKnownFigures) {
  ExpectPhantomFigures(
      {"phantom_ttt", {3'683'314, 2'307'355}, 0.2968253968, 0.953125, 1.5774636243});
  ExpectPhantomFigures({"dark_hex", {3'720'850, 2'352'067}, 0.3333333333, 1, 1.8328042328});
}

TEST(PhantomGames, TheAbruptOnesHaveTheKnownFigures) {
  ExpectPhantomFigures(
      {"phantom_ttt(abrupt=1)", {14'482'810, 8'827'459}, 0.3162748278, 0.8471395503, 1.2386684303});
  ExpectPhantomFigures(
      {"dark_hex(abrupt=1)", {16'497'034, 10'828'243}, 0.2669257055, 0.9080302028, 1.5252094356});
}

// The first player's return, by a walk of the real game along the moves that the table allows.
double PlayedValue(const TabularGame& game, const PolicyTable& policy, const State& state) {
  if (state.outcome()) return state.Returns()[0];
  std::vector<Action> legal;
  state.LegalActions(legal);
  const SlotRange slots =
      game.Find(state.mover(), state.InformationState(state.mover())).value_or(SlotRange());
  EXPECT_EQ(slots.count, std::ssize(legal));
  double value = 0;
  for (int i = 0; i < slots.count; ++i) {
    const double probability = policy[state.mover()][slots.first + i];
    if (probability == 0) continue;
    const std::unique_ptr<State> next = state.Clone();
    next->Play(legal[i]);
    value += probability * PlayedValue(game, policy, *next);
  }
  return value;
}

TEST(PhantomGames, APolicyThatDependsOnTheOrderOfTriesHasTheValueOfItsGames) {
  for (const char* spec : {"dark_hex", "phantom_ttt(abrupt=1)"}) {
    const auto game = Listed(spec);
    const auto two_at_random = [](const Decision& decision, std::span<double> weights) {
      Rng rng(decision.position->Hash());
      std::ranges::fill(weights, 0);
      for (int i = 0; i < 2; ++i) weights[rng.Below(weights.size())] = rng.Uniform();
    };
    PolicyTable policy = Tabulate(*game, two_at_random).value();
    const double played = PlayedValue(*game, policy, *game->game()->NewState());
    EXPECT_THAT(game->Evaluate(std::move(policy), {}).value().values,
                testing::Pointwise(testing::DoubleNear(1e-12), {played, -played}));
  }
}

TEST(Cfr, CfrPlusFollowsOpenSpielsIterates) {
  const auto game = Listed("leduc_poker");
  Cfr cfr(dynamic_cast<const SequenceForm&>(*game), CfrVariantNamed("cfr+"),
          CfrState::Start(*game));
  for (const auto& [iterations, nashconv] : std::map<int, double>{
           {1, 4.7472222222}, {2, 4.1158333333}, {10, 1.2208778032}, {30, 0.1635385082}}) {
    while (cfr.state().iterations < iterations) cfr.Iterate();
    EXPECT_NEAR(game->Evaluate(cfr.AveragePolicy(), {}).value().NashConv(), nashconv, 1e-6);
  }
}

TEST(Cfr, EveryVariantReachesItsTarget) {
  const auto game = Listed("leduc_poker");
  for (const CfrVariant& variant : kCfrVariants) {
    const Solution solution = SolvedTo(*game, {.target = 1e-3, .variant = variant});
    EXPECT_LE(game->Evaluate(solution.policy, {}).value().NashConv(), 1e-3) << variant.name;
  }
}

TEST(Cfr, ItFindsEachGamesValue) {
  for (const auto& [spec, value] :
       std::map<std::string, double>{{"kuhn_poker", -1.0 / 18}, {"leduc_poker", -0.0856064241}}) {
    EXPECT_NEAR(SolvedTo(*Listed(spec), {.target = 5e-9}).values.values[0], value, 1e-8) << spec;
  }
  EXPECT_NEAR(SolvedTo(*Listed("liars_dice"), {.target = 1e-4}).values.values[0], -0.0271317829,
              1e-4);
  EXPECT_NEAR(SolvedTo(*Listed("goofspiel"), {.target = 1e-4}).values.values[0], 0, 1e-4);
}

TEST(Cfr, ATargetThatCannotBeReachedStillEnds) {
  const Solution solution = SolvedTo(*Listed("kuhn_poker"), {.target = -1});
  EXPECT_LT(solution.values.NashConv(), 1e-12);
}

}  // namespace
}  // namespace agon

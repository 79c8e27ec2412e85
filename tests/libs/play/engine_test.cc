#include "play/engine.h"

#include <numeric>

#include "games/chance.h"
#include "games/moves.h"
#include "play/gtp/clock.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

int TotalVisits(const Analysis& analysis) {
  return std::reduce(analysis.visits.begin(), analysis.visits.end());
}

TEST(Engine, SpendsItsSimulationsOnAnyNumberOfThreadsAndGivesALegalVariation) {
  for (const char* name : {"connect_four", "go(size=5)", "pig", "connect_four(players=3)"}) {
    const BoardModel model = BusyModel(name);
    for (const int threads : {1, 4}) {
      const std::unique_ptr<State> state = model.game->NewState();
      const Analysis analysis =
          Engine(model, Precision::kFp32, {.simulations = 500}, threads).Analyze(*state);
      EXPECT_EQ(TotalVisits(analysis), 500) << name;
      EXPECT_EQ(analysis.variation.at(0), analysis.best);
      EXPECT_GT(analysis.variation.size(), 1);
      for (const Action action : analysis.variation)
        EXPECT_OK(PlayIfLegal(*model.game, *state, action));
    }
  }
}

TEST(Engine, KeepsItsTreeOnlyAlongTheSameGame) {
  const BoardModel model = BusyModel();
  Engine engine(model, Precision::kFp32, {.simulations = 400});
  const Analysis first = engine.Follow(*model.game->NewState(), {});
  const int kept = std::ranges::max(first.visits) - 1;
  const auto after = [&](Action action) {
    const std::unique_ptr<State> state = model.game->NewState();
    state->Play(action);
    return TotalVisits(engine.Follow(*state, {action}));
  };
  EXPECT_EQ(after(first.best), kept + 400);
  EXPECT_EQ(after((first.best + 1) % 7), 400);
}

TEST(Engine, ProofsStayTrueWithThreadsAndAKeptTree) {
  const BoardModel model = BusyModel("tic_tac_toe");
  Engine engine(model, Precision::kFp32, {.simulations = 3000}, /*threads=*/3);
  Rng rng(1);
  int proofs = 0;
  for (int game = 0; game < 10; ++game) {
    std::vector<Action> history;
    for (const auto state = model.game->NewState(); !state->outcome();
         state->Play(history.back())) {
      const Analysis analysis = engine.Follow(*state, history);
      if (analysis.proven) {
        EXPECT_EQ(analysis.value, state->mover() == 0 ? Solve(*state) : -Solve(*state));
        ++proofs;
      }
      history.push_back(state->RandomAction(rng));
    }
  }
  EXPECT_GT(proofs, 30);
}

TEST(Engine, PlaysWholeGamesWithDiceAndThreePlayersFromKeptTrees) {
  for (const char* name : {"pig(target=20)", "connect_four(players=3)"}) {
    const BoardModel model = BusyModel(name);
    Engine engine(model, Precision::kFp32, {.simulations = 60}, /*threads=*/2);
    Rng rng(1);
    std::vector<Action> history;
    for (const auto state = model.game->NewState(); !state->outcome();) {
      const Analysis analysis = ChanceMoves(*state) ? Analysis{{.best = RandomMove(*state, rng)}}
                                                    : engine.Follow(*state, history);
      EXPECT_THAT(analysis.other_values, Each(AllOf(testing::Ge(-1), testing::Le(1))));
      history.push_back(analysis.best);
      ASSERT_OK(PlayIfLegal(*model.game, *state, analysis.best));
    }
  }
}

TEST(Engine, WithNoTimeAtAllItStillHasAMove) {
  const BoardModel model = BusyModel();
  const Analysis analysis =
      Engine(model, Precision::kFp32, {.seconds = 0}).Analyze(*model.game->NewState());
  EXPECT_EQ(TotalVisits(analysis), 0);
  EXPECT_THAT(analysis.actions, Contains(analysis.best));
}

// A referee with the true clock. Every answer comes a millisecond later than the engine thinks.
TEST(GtpClock, NoSettingIsOverrunInALongGame) {
  for (const gtp::Clock::Settings& settings :
       {gtp::Clock::Settings{1, 0, 0}, {300, 0, 0}, {0, 1, 1}, {10, 5, 10}, {60, 30, 1}}) {
    gtp::Clock clock;
    clock.Set(settings);
    double left = settings.main_seconds;
    int moves = 0;
    double spent = 0;
    for (int move = 0; move < 200; ++move) {
      const double seconds = clock.Allowance(0, 40 - move).value_or(HUGE_VAL);
      clock.Charge(0, seconds);
      spent += seconds;
      left -= seconds + 0.001;
      if (left < 0 && moves == 0) {
        left += settings.period_seconds;
        moves = settings.period_moves;
      }
      ASSERT_GE(left, 0) << settings.main_seconds << " at move " << move;
      if (moves == 0) continue;
      if (--moves > 0) continue;
      left = settings.period_seconds;
      moves = settings.period_moves;
    }
    EXPECT_GT(spent, settings.main_seconds / 2 + settings.period_seconds);
  }
}

TEST(GtpClock, HasNoLimitUnlessOneIsSet) {
  gtp::Clock clock;
  EXPECT_EQ(clock.Allowance(0, 10), std::nullopt);
  clock.Set({0, 1, 0});
  EXPECT_EQ(clock.Allowance(0, 10), std::nullopt);
  clock.Correct(1, 20, 0);
  EXPECT_THAT(clock.Allowance(1, 10), testing::Optional(AllOf(testing::Gt(0.5), testing::Lt(2))));
}

}  // namespace
}  // namespace agon

#include <cstdlib>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/files.h"
#include "board_games/moves.h"
#include "board_games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

uint64_t PerftOf(std::string_view spec, int depth) {
  return Perft(*LoadGame(spec).value()->NewState(), depth);
}

TEST(Perft, MatchesKnownCounts) {
  EXPECT_EQ(PerftOf("connect_four", 0), 1);
  EXPECT_EQ(PerftOf("connect_four", 8), 5'673'234);
  EXPECT_EQ(PerftOf("tic_tac_toe", 9), 127'872);
}

TEST(Perft, MatchesEveryPublishedCountInTheReferenceData) {
  const char* data = secure_getenv("AGON_REFERENCE_DATA");
  if (data == nullptr) GTEST_SKIP() << "AGON_REFERENCE_DATA is not set";
  const std::string table = ReadFile(Path(data) / "perft/published.tsv").value();
  int checked = 0;
  for (const std::string_view line : absl::StrSplit(table, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> row = absl::StrSplit(line, '\t');
    if (!LoadGame(row[0]).ok() || row[2] != "paths") continue;
    EXPECT_EQ(PerftOf(row[0], std::stoi(row[3])), std::stoull(row[4])) << line;
    ++checked;
  }
  EXPECT_GE(checked, 19);
}

TEST(ConnectFour, HashesCountTheDistinctPositionsOfOeisA212693) {
  const auto game = LoadGame("connect_four").value();
  std::map<uint64_t, std::unique_ptr<State>> level;
  level[0] = game->NewState();
  std::vector<Action> actions;
  for (const size_t expected : {7, 49, 238, 1120, 4263, 16'422, 54'859, 184'275}) {
    std::map<uint64_t, std::unique_ptr<State>> next;
    for (const auto& [hash, state] : level) {
      if (state->outcome()) continue;
      state->LegalActions(actions);
      for (const Action action : actions) {
        std::unique_ptr<State> child = state->Clone();
        child->Play(action);
        const uint64_t key = child->Hash();
        next[key] = std::move(child);
      }
    }
    level = std::move(next);
    EXPECT_EQ(level.size(), expected);
  }
}

using Grid = std::map<std::pair<int, int>, Player>;

bool HasFour(const Grid& grid, Player player) {
  for (const auto& [cell, owner] : grid) {
    for (const auto& [up, right] : {std::pair(0, 1), {1, 0}, {1, 1}, {1, -1}}) {
      int length = 0;
      for (; length < 4; ++length) {
        const auto next = grid.find({cell.first + length * up, cell.second + length * right});
        if (next == grid.end() || next->second != player) break;
      }
      if (length == 4) return true;
    }
  }
  return false;
}

TEST(ConnectFour, AgreesWithAPlainGridOnEveryBoardSize) {
  Rng rng(1);
  for (int size = 0; size < 36; ++size) {
    const auto game =
        LoadGame(absl::StrCat("connect_four(rows=", 4 + size / 6, ",columns=", 4 + size % 6, ")"));
    if (!game.ok()) continue;
    for (int playout = 0; playout < 30; ++playout) {
      const std::unique_ptr<State> state = (*game)->NewState();
      Grid grid;
      std::array<int, 9> heights{};
      while (!state->outcome()) {
        const Player player = state->mover();
        const Action column = RandomAction(*state, rng);
        ASSERT_LT(heights[column], (*game)->info().rows);
        grid[{heights[column]++, column}] = player;
        state->Play(column);
        ASSERT_EQ(state->outcome().value_or(Outcome()).winner == player, HasFour(grid, player))
            << state->ToString();
      }
    }
  }
}

void CountEnds(const State& state, std::map<Player, int>& wins) {
  if (const std::optional<Outcome> end = state.outcome()) {
    ++wins[end->winner];
    return;
  }
  std::vector<Action> actions;
  state.LegalActions(actions);
  for (const Action action : actions) {
    const std::unique_ptr<State> next = state.Clone();
    next->Play(action);
    CountEnds(*next, wins);
  }
}

TEST(TicTacToe, HasTheKnownNumbersOfWinsAndDraws) {
  std::map<Player, int> wins;
  CountEnds(*LoadGame("tic_tac_toe").value()->NewState(), wins);
  EXPECT_EQ(wins, (std::map<Player, int>{{0, 131'184}, {1, 77'904}, {kNobody, 46'080}}));
}

TEST(Rules, AGameThatRepeatsIsDrawnAtItsMoveCap) {
  const TakeGame game(10, 4);
  const Outcome end =
      ReplayMoves(game, "iii pass pass pass").value()->outcome().value_or(Outcome{0});
  EXPECT_EQ(end.end_reason, "move_cap");
  EXPECT_EQ(end.ReturnFor(0), 0);
  EXPECT_EQ(end.ReturnFor(1), 0);
}

TEST(RuleOptions, AreSpelledOutInTheSpec) {
  EXPECT_EQ(LoadGame(" connect_four ( columns = 5 ) ").value()->info().spec,
            "connect_four(rows=6,columns=5)");
}

TEST(RuleOptions, BadOnesAreRefusedByName) {
  EXPECT_THAT(LoadGame("connect4"), IsRefused("did you mean \"connect_four\""));
  EXPECT_THAT(LoadGame("connect_four(row=5)"), IsRefused("did you mean \"rows\""));
  EXPECT_THAT(LoadGame("connect_four(rows=3)"), IsRefused("from 4 to 9"));
  EXPECT_THAT(LoadGame("connect_four(rows=9,columns=9)"), IsRefused("too large"));
  EXPECT_THAT(LoadGame("connect_four(rows=5,rows=5)"), IsRefused("twice"));
  EXPECT_THAT(LoadGame("connect_four(rows"), IsRefused("cannot read"));
  EXPECT_THAT(LoadGame("connect_four", 99), Fails(Code::kFailedPrecondition, "version 99"));
}

TEST(MoveLists, ReadTheSameInAnyCaseAndWithAnySeparator) {
  Rng rng(3);
  for (const char* spec : {"connect_four", "tic_tac_toe"}) {
    const auto game = LoadGame(spec).value();
    const std::unique_ptr<State> state = game->NewState();
    std::vector<std::string> names;
    while (!state->outcome()) {
      const Action action = RandomAction(*state, rng);
      state->Play(action);
      names.push_back(game->ActionName(action));
      for (const char* separator : {"", " ", ",", ",  "}) {
        const std::string list = absl::AsciiStrToUpper(absl::StrJoin(names, separator));
        EXPECT_EQ(ReplayMoves(*game, list).value()->ToString(), state->ToString()) << list;
      }
    }
  }
}

TEST(MoveLists, BadOnesAreRefusedWithTheCause) {
  const auto game = LoadGame("connect_four").value();
  EXPECT_THAT(ReplayMoves(*game, "448"), IsRefused("\"448\" is not a list of moves"));
  EXPECT_THAT(ReplayMoves(*game, "4444444"), IsRefused("move 7 (4) is illegal"));
  EXPECT_THAT(ReplayMoves(*game, "12121212"), IsRefused("move 8 (2) comes after the end"));
  EXPECT_THAT(ReplayMoves(TakeGame(10, 20), "iiii"), IsRefused("ambiguous"));
}

}  // namespace
}  // namespace agon

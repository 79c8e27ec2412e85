#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/random.h"
#include "games/moves.h"
#include "games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/reference_data.h"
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
  EXPECT_EQ(PerftOf("othello", 9), 3'005'288);
  EXPECT_EQ(PerftOf("breakthrough", 5), 6'182'818);
  EXPECT_EQ(PerftOf("go(size=3)", 7), 857'576);
  EXPECT_EQ(PerftOf("go(size=3,suicide=0)", 7), 842'696);
  EXPECT_EQ(PerftOf("go(size=19)", 2), 130'683);
}

// Moves that set up a Go position, written as in "..b/.w./... w 0". The player with too few stones
// passes first.
std::string GoSetUp(const Game& game, const std::string& position) {
  const std::vector<std::string> fields = absl::StrSplit(position, ' ');
  const int size = game.info().rows;
  std::array<std::vector<std::string>, 2> stones;
  for (int cell = 0; cell < size * size; ++cell) {
    const char point = fields[0][cell + cell / size];
    if (point != '.') stones[point == 'w' ? 1 : 0].push_back(game.ActionName(cell));
  }
  std::string moves;
  for (Player last = fields[1] == "w" ? 0 : 1;
       last == 0 || !stones[0].empty() || !stones[1].empty(); last = 1 - last) {
    moves.insert(0, (stones[last].empty() ? "pass" : stones[last].back()) + " ");
    if (!stones[last].empty()) stones[last].pop_back();
  }
  return moves;
}

TEST_F(ReferenceDataTest, PerftMatchesEveryPublishedCountBelowALimit) {
  constexpr uint64_t kQuick = 200'000'000;
  int checked = 0;
  for (const Row& row : Table("perft/published.tsv")) {
    if (!row[2].starts_with("paths") || std::stoull(row[4]) > kQuick) continue;
    std::string spec = row[0] == "breakthrough8x8" ? "breakthrough" : row[0];
    if (spec.starts_with("go")) {
      spec = absl::StrCat("go(size=", std::stoi(spec.substr(2)),
                          ",suicide=", row[2] == "paths_no_suicide" ? 0 : 1, ")");
    }
    const auto game = LoadGame(spec).value();
    const auto state = ReplayMoves(*game, row[1] == "start" ? "" : GoSetUp(*game, row[1])).value();
    EXPECT_EQ(Perft(*state, std::stoi(row[3])), std::stoull(row[4])) << absl::StrJoin(row, " ");
    ++checked;
  }
  EXPECT_GE(checked, 100);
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
        const Action column = state->RandomAction(rng);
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
  for (const std::string komi : {"7.25", "nan", "inf", "400", ""}) {
    EXPECT_THAT(LoadGame("go(komi=" + komi + ")"), IsRefused("a multiple of 0.5")) << komi;
  }
  EXPECT_THAT(LoadGame("connect_four(rows=9,columns=9)"), IsRefused("too large"));
  EXPECT_THAT(LoadGame("connect_four(rows=5,rows=5)"), IsRefused("twice"));
  EXPECT_THAT(LoadGame("connect_four(rows"), IsRefused("cannot read"));
  EXPECT_THAT(LoadGame("connect_four", 99), Fails(Code::kFailedPrecondition, "version 99"));
}

TEST(MoveLists, ReadTheSameInAnyCaseAndWithAnySeparator) {
  Rng rng(3);
  for (const char* spec : {"connect_four", "tic_tac_toe", "othello", "breakthrough", "go",
                           "hex(size=5)", "pig(target=20)", "connect_four(players=3)"}) {
    const auto game = LoadGame(spec).value();
    const std::unique_ptr<State> state = game->NewState();
    std::vector<std::string> names;
    while (!state->outcome()) {
      const Action action = state->RandomAction(rng);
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

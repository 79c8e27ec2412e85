// Othello, Breakthrough and Go.

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "base/random.h"
#include "games/board/othello.h"
#include "games/board/sgf.h"
#include "games/conformance.h"
#include "games/moves.h"
#include "games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/reference_data.h"

namespace agon {
namespace {

Outcome EndOf(const State& state) { return state.outcome().value_or(Outcome()); }

TEST(Othello, TheShortestGameIsAWipeOutThatScoresEveryCell) {
  const auto game = LoadGame("othello").value();
  EXPECT_THAT(ReplayMoves(*game, "e6").value()->Scores(), ElementsAre(4, 1));
  const auto state = ReplayMoves(*game, "e6f4e3f6g5d6e7f5c5").value();
  EXPECT_EQ(EndOf(*state).end_reason, "wipe_out");
  EXPECT_THAT(state->Scores(), ElementsAre(64, 0));
}

TEST(Othello, AForcedPassMayBeLeftOutButNoOtherPlayed) {
  const auto game = LoadGame("othello").value();
  EXPECT_THAT(ReplayMoves(*game, "pass"), IsRefused("illegal"));
  Rng rng(1);
  int passes = 0;
  for (int playout = 0; playout < 40; ++playout) {
    const auto state = game->NewState();
    std::string transcript;
    while (!state->outcome()) {
      const Action action = state->RandomAction(rng);
      state->Play(action);
      const std::string name = game->ActionName(action);
      passes += name == "pass" ? 1 : 0;
      transcript += name == "pass" ? "" : name;
    }
    EXPECT_EQ(ReplayMoves(*game, transcript).value()->Hash(), state->Hash());
  }
  EXPECT_GT(passes, 0);
}

TEST_F(ReferenceDataTest, OthelloTournamentGamesReplayToTheirScores) {
  const auto game = LoadGame("othello").value();
  const std::vector<Row> rows = Table("othello/wthor_2024_sample.tsv");
  EXPECT_THAT(rows, SizeIs(204));
  for (const Row& row : rows) {
    const auto state = ReplayMoves(*game, row[0]).value();
    EXPECT_TRUE(state->outcome());
    EXPECT_THAT(state->Scores(), ElementsAre(std::stof(row[1]), std::stof(row[2]))) << row[0];
    EXPECT_EQ(state->moves_played(), row[0].size() / 2 + std::stoi(row[5]));
  }
}

TEST_F(ReferenceDataTest, OthelloEndgamesHaveTheirLegalMoves) {
  const auto game = LoadGame("othello").value();
  const std::vector<Row> rows = Table("othello/ffo_endgames.tsv");
  EXPECT_THAT(rows, SizeIs(79));
  for (const Row& row : rows) {
    std::array<uint64_t, 2> discs{};
    for (int cell = 0; cell < 64; ++cell) {
      if (row[1][cell] != '-') discs[row[1][cell] == row[2][0] ? 0 : 1] |= uint64_t{1} << cell;
    }
    uint64_t listed = 0;
    for (const std::string_view scored : absl::StrSplit(row[5], ' ')) {
      listed |= uint64_t{1} << ParseMove(*game, scored.substr(0, 2)).value();
    }
    EXPECT_EQ(OthelloMoves(discs[0], discs[1]), listed) << row[0];
  }
}

TEST(Breakthrough, PiecesCaptureOnlyDiagonallyAndWinOnTheFarRank) {
  const auto game = LoadGame("breakthrough").value();
  const std::string facing = "a2a3 h7h6 a3a4 h6h5 a4a5 h5h4 a5a6 h4h3 ";
  EXPECT_THAT(ReplayMoves(*game, facing + "a6a7"), IsRefused("illegal"));
  EXPECT_THAT(ReplayMoves(*game, facing + "a6b7 h3g2").value()->Scores(), ElementsAre(1, 1));
  const auto state = ReplayMoves(*game, facing + "a6b7 h3g2 b7c8").value();
  EXPECT_EQ(EndOf(*state).end_reason, "breakthrough");
  EXPECT_THAT(state->Scores(), ElementsAre(18, 1));
}

TEST(Go, AKoMayBeRetakenOnlyAfterTheBoardHasChanged) {
  const auto game = LoadGame("go(size=5)").value();
  const std::string ko = "B1 C1 A2 B2 B3 C3 pass D2 C2 ";
  EXPECT_THAT(ReplayMoves(*game, ko + "B2"), IsRefused("illegal"));
  EXPECT_OK(ReplayMoves(*game, ko + "E5 E4 B2"));
}

TEST(Go, NoPassIsImpliedEvenIfItIsTheOnlyMove) {
  const auto game = LoadGame("go(size=2)").value();
  EXPECT_THAT(ReplayMoves(*game, "A1 pass B2 A2"), IsRefused("the legal moves are pass"));
}

TEST(Go, AreasAreScoredWithKomiAndMayTie) {
  const std::string walls = "B1 C1 B2 C2 B3 C3 B4 C4 B5 C5 pass pass";
  for (const auto& [komi, winner] : {std::pair(-5.5, 0), {-5, kNobody}, {0.5, 1}}) {
    const auto game = LoadGame(absl::StrCat("go(size=5,komi=", komi, ")")).value();
    const auto state = ReplayMoves(*game, walls).value();
    EXPECT_THAT(state->Scores(), ElementsAre(10, 15 + komi));
    EXPECT_EQ(EndOf(*state).winner, winner);
    EXPECT_EQ(EndOf(*state).end_reason, "two_passes");
  }
}

TEST(Go, NoBoardComesTwiceAndAGameAtTheCapIsScored) {
  Rng rng(1);
  std::vector<Action> legal;
  for (const int size : {5, 7, 8, 10, 11, 19}) {
    const auto game = LoadGame(absl::StrCat("go(size=", size, ")")).value();
    EXPECT_OK(CheckConformance(*game, 1));
    const auto state = game->NewState();
    std::set<std::string> boards = {state->ToString()};
    while (!state->outcome()) {
      state->LegalActions(legal);
      const bool must_pass = legal.size() == 1;
      state->Play(legal[must_pass ? 0 : rng.Below(legal.size() - 1)]);
      ASSERT_TRUE(boards.insert(state->ToString()).second || must_pass);
    }
    EXPECT_EQ(EndOf(*state).end_reason, "move_cap");
    EXPECT_NE(EndOf(*state).winner, kNobody);
  }
}

TEST(Go, RandomActionsAreTheLegalOnesEquallyOften) {
  const auto game = LoadGame("go(size=5,suicide=0)").value();
  const auto state = ReplayMoves(*game, "B1 C1 A2 B2 B3 C3 pass D2 C2").value();
  std::vector<Action> legal;
  state->LegalActions(legal);
  Rng rng(1);
  std::map<Action, size_t> counts;
  for (size_t i = 0; i < 400 * legal.size(); ++i) ++counts[state->RandomAction(rng)];
  EXPECT_THAT(counts, SizeIs(legal.size()));
  for (const Action action : legal) EXPECT_NEAR(counts[action], 400, 80);
}

TEST(Sgf, CountsRowsFromTheTopAndKeepsNamesAsText) {
  EXPECT_EQ(
      ToSgf(*LoadGame("go(size=5,komi=0.5)").value(), std::array{1, 25, 25}, "a];B[\\\n").value(),
      R"((;FF[4]GM[1]CA[UTF-8]SZ[5]KM[0.5]RU[Tromp-Taylor]GN[a\];B[\\ ]RE[B+24.5];B[be];W[];B[]))");
  EXPECT_THAT(ToSgf(*LoadGame("othello").value(), {}, ""), IsRefused("SGF is for Go"));
}

// The moves of a 9x9 record that has no variations.
std::string MovesInSgf(const Game& game, std::string sgf) {
  std::erase_if(sgf, absl::ascii_isspace);
  std::string moves;
  for (const std::string_view node : absl::StrSplit(sgf, ';')) {
    if (!node.starts_with("B[") && !node.starts_with("W[")) continue;
    const bool pass = node[2] == ']' || node[2] == 't';
    moves += game.ActionName(pass ? 81 : ('i' - node[3]) * 9 + node[2] - 'a') + " ";
  }
  return moves;
}

TEST_F(ReferenceDataTest, GoGamesReplayToTheirScores) {
  int checked = 0;
  for (const Row& row : Table("go/index.tsv")) {
    if (row[14] != "1") continue;
    const auto game = LoadGame("go(komi=" + row[6] + ")").value();
    const auto state = ReplayMoves(*game, MovesInSgf(*game, Read("go/sgf/" + row[0]))).value();
    const float margin = state->Scores()[0] - state->Scores()[1];
    EXPECT_EQ(absl::StrCat(margin > 0 ? "B+" : "W+", std::abs(margin)), row[7]) << row[0];
    ++checked;
  }
  EXPECT_EQ(checked, 5);
}

TEST_F(ReferenceDataTest, GoMovesThatAServerRefusedAreRefused) {
  const auto game = LoadGame("go").value();
  const std::vector<Row> rows = Table("go/refused_moves.tsv");
  EXPECT_THAT(rows, SizeIs(11));
  for (const Row& row : rows) {
    EXPECT_THAT(
        ReplayMoves(*game, MovesInSgf(*game, Read("go/sgf/" + row[0])) + row[3]),
        IsRefused(absl::StrCat("move ", std::stoi(row[1]) + 1, " (", row[3], ") is illegal")));
  }
}

}  // namespace
}  // namespace agon

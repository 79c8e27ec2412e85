// gtp, and SGF export.

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/model_fixture.h"

namespace agon {
namespace {

constexpr const char* kGnuGo = "/usr/games/gnugo";

// A GTP engine at the other end of two pipes.
class GtpPeer {
 public:
  explicit GtpPeer(const Words& command) {
    EXPECT_EQ(pipe2(input_.data(), O_CLOEXEC), 0);
    EXPECT_EQ(pipe2(output_.data(), O_CLOEXEC), 0);
    process_ = ChildProcess::Start(command, {.input = input_[0], .output = output_[1]}).value();
    close(output_[1]);
  }
  ~GtpPeer() {
    for (const int descriptor : {input_[0], input_[1], output_[0]}) close(descriptor);
  }

  // The answer, with its leading "=" or "?".
  std::string Ask(std::string command) {
    command += '\n';
    EXPECT_EQ(write(input_[1], command.data(), command.size()), command.size());
    std::string answer;
    for (char c = 0; !answer.ends_with("\n\n") && read(output_[0], &c, 1) == 1;) answer += c;
    return std::string(absl::StripTrailingAsciiWhitespace(answer));
  }

 private:
  std::array<int, 2> input_{};
  std::array<int, 2> output_{};
  std::unique_ptr<ChildProcess> process_;
};

class GoTest : public ModelsTest {
 protected:
  GtpPeer Engine(const std::string& game) const {
    return GtpPeer({Path(AGON_PROGRAM_DIR) / "agon", "gtp", ModelFile(game), "--simulations=16",
                    "--resign-below=-1"});
  }

  void ExpectAnswers(const std::vector<std::pair<std::string, std::string>>& dialogue,
                     const std::string& game = "go(size=5)") const {
    GtpPeer engine = Engine(game);
    for (const auto& [command, answer] : dialogue) {
      EXPECT_THAT(engine.Ask(command), testing::MatchesRegex(answer)) << command;
    }
  }
};

TEST_F(GoTest, GtpRefusesBadCommandsAndTheGameGoesOn) {
  ExpectAnswers({{"# a comment\n\n7 protocol_version\r", "=7 2"},
                 {"known_command genmove", "= true"},
                 {"known_command fly", "= false"},
                 {"8 fly", "\\?8 unknown command"},
                 {"9", "\\?9 unknown command"},
                 {"boardsize 19", "\\? unacceptable size"},
                 {"undo", "\\? cannot undo"},
                 {"play\tB c3", "="},
                 {"play w C3", "\\? illegal move"},
                 {"play w Z9", "\\? syntax error.*"},
                 {"play red A1", "\\? syntax error.*"},
                 {"play w", "\\? syntax error.*"},
                 {"komi x", "\\? syntax error"},
                 {"komi nan", "\\? syntax error"},
                 {"final_score", "= B\\+17.5"},
                 {"genmove white", "= ([A-E][1-5]|pass)"},
                 {"quit", "="},
                 {"name", ""}});
  EXPECT_THAT(Agon({"gtp", ModelFile("pig")}), Exits(2, "without chance"));
}

TEST_F(GoTest, GtpAllowsMovesOutOfTurnAndAfterTwoPasses) {
  ExpectAnswers({{"play w A1", "="},
                 {"play w B1", "="},
                 {"komi 0.5", "="},
                 {"final_score", "= W\\+25.5"},
                 {"play b pass", "="},
                 {"genmove w", "= pass"},
                 {"play w pass", "="},
                 {"play b E5", "="},
                 {"final_score", "= W\\+1.5"},
                 {"showboard", "= \n 5 \\. \\. \\. \\. X\n.* 1 O O .*"},
                 {"undo", "="},
                 {"final_score", "= W\\+25.5"},
                 {"clear_board", "="},
                 {"final_score", "= W\\+0.5"}});
}

TEST_F(GoTest, AMoveOutOfTurnIsNoChanceToEndTheGame) {
  // This model passes only if that is proven to win.
  BoardModel model = BusyModel("go(size=5)");
  model.weights["output.bias"].values[25] = -100;
  const Path file = data_ / "no_pass.safetensors";
  ASSERT_OK(ReplaceFile(file, SerializeBoardModel(model)));
  GtpPeer engine({Path(AGON_PROGRAM_DIR) / "agon", "gtp", file, "--simulations=1"});
  for (const std::string colour : {"white", "black"}) {
    ASSERT_EQ(engine.Ask("clear_board"), "=");
    for (int move = 0; move < 3; ++move) {
      EXPECT_THAT(engine.Ask("genmove " + colour), testing::MatchesRegex("= [A-E][1-5]"));
    }
  }
  ASSERT_EQ(engine.Ask("play white pass"), "=");
  EXPECT_EQ(engine.Ask("genmove black"), "= pass");
}

TEST_F(GoTest, GtpHasNoMoveCap) {
  GtpPeer engine = Engine("go(size=5)");
  for (int pass = 0; pass < 100; ++pass) ASSERT_EQ(engine.Ask("play b pass"), "=");
  EXPECT_EQ(engine.Ask("play w C3"), "=");
  EXPECT_THAT(engine.Ask("genmove b"), testing::MatchesRegex("= ([A-E][1-5]|pass)"));
}

TEST_F(GoTest, GtpPlacesHandicapsAndTakesAnyKomi) {
  ExpectAnswers({{"komi 0.5", "="},
                 {"set_free_handicap B2 B2", "\\? bad vertex list"},
                 {"set_free_handicap B2 pass", "\\? bad vertex list"},
                 {"set_free_handicap B2 D4", "="},
                 {"final_score", "= B\\+24.5"},
                 {"komi 3.75", "="},
                 {"final_score", "= B\\+21.25"},
                 {"place_free_handicap 2", "\\? board not empty"},
                 {"undo", "\\? cannot undo"},
                 {"clear_board", "="},
                 {"fixed_handicap 2", "\\? invalid number of stones"},
                 {"place_free_handicap 3", "= C3( [A-E][1-5]){2}"}});
  ExpectAnswers({{"fixed_handicap 5", "= C3 G7 C7 G3 E5"},
                 {"clear_board", "="},
                 {"fixed_handicap 8", "= C3 G7 C7 G3 C5 G5 E3 E7"}},
                "go");
}

// The last of these moves repeats a position, though not the one before.
TEST_F(GoTest, GtpTakesWhatSimpleKoAllowsAndRefusesTheRest) {
  GtpPeer engine = Engine("go(size=5)");
  std::string_view colour = "w";
  for (const char* move : {"E1", "D3", "D2", "D4", "A1", "E5", "E3", "pass", "E4", "E2", "E3"}) {
    colour = colour == "w" ? "b" : "w";
    EXPECT_EQ(engine.Ask(absl::StrCat("play ", colour, " ", move)), "=") << move;
  }
  ExpectAnswers({{"set_free_handicap A2 B1 B3", "="},
                 {"play w C1", "="},
                 {"play w C3", "="},
                 {"play w D2", "="},
                 {"play w B2", "="},
                 {"play b C2", "="},
                 {"play w B2", "\\? illegal move"}});
}

TEST_F(GoTest, GtpLoadsSgfAndTakesDeadStonesOff) {
  const std::string file = data_ / "game.sgf";
  ASSERT_OK(
      ReplaceFile(file,
                  "\xef\xbb\xbf(;SZ[9:9]KM[0.5]AB[da:di][ca][cc][ce][cg][ci]AW[ea:ei][fa][fc]["
                  "fe][fg][fi]\r\n;W[ae];B[ib];W[])"));
  ExpectAnswers({{"loadsgf " + file, "="},
                 {"final_status_list dead", "= A5 J8"},
                 {"final_status_list seki", "="},
                 {"final_score", "= W\\+9.5"},
                 {"loadsgf " + file + " 2", "="},
                 {"final_status_list dead", "= A5"},
                 {"loadsgf " + file + ".absent", "\\? cannot load file.*"},
                 {"final_status_list dead", "= A5"}},
                "go");
  ExpectAnswers({{"loadsgf " + file, "\\? cannot load file: its size is 9.*"}});
}

TEST_F(GoTest, GtpPlaysOtherGamesInTheirOwnNotation) {
  ExpectAnswers({{"boardsize 8", "="},
                 {"komi 0", "="},
                 {"play w d3", "\\? illegal move.*"},
                 {"play b D3", "="},
                 {"time_settings 1 0 0", "="},
                 {"time_left w 0 0", "="},
                 {"genmove w", "= (c3|e3|c5)"},
                 {"final_score", "\\? cannot score"}},
                "othello");
  ExpectAnswers({{"boardsize 2 2", "="},
                 {"play b a1", "="},
                 {"play w b1", "="},
                 {"reg_genmove b", "= a2"},
                 {"genmove b", "= a2"},
                 {"final_score", "= B\\+1"},
                 {"genmove w", "= resign"}},
                "hex(size=2)");
}

TEST_F(GoTest, GtpResignsOnlyALostGameThatIsWellUnderWay) {
  BoardModel model = BusyModel("go(size=5)");
  // It never passes, and the bare network thinks that it has lost.
  model.weights["output.bias"].values[25] = -100;
  model.weights["output.bias"].values[26] = -100;
  const Path file = data_ / "gloomy.safetensors";
  ASSERT_OK(ReplaceFile(file, SerializeBoardModel(model)));
  GtpPeer engine({Path(AGON_PROGRAM_DIR) / "agon", "gtp", file, "--simulations=0"});
  int moves = 0;
  while (moves < 20 && engine.Ask(moves % 2 == 0 ? "genmove b" : "genmove w") != "= resign")
    ++moves;
  EXPECT_EQ(moves, 13);
}

// White's A1 is dead, and one point between the walls is open. Either decides the game.
constexpr const char* kCloseGame =
    "(;SZ[9]KM[7.5]AB[eb:ei][da][db][bb][be][bh][cc][cg][de]AW[fa:fi][hb][he][hh][gc][gg][ai])";

TEST_F(GoTest, GtpDoesNotEndAGameThatItsOwnDeadStonesLose) {
  BoardModel model = BusyModel("go");
  // Only a proof could make it pass.
  model.weights["output.bias"].values[81] = -100;
  ASSERT_OK(ReplaceFile(data_ / "model.safetensors", SerializeBoardModel(model)));
  ASSERT_OK(ReplaceFile(data_ / "game.sgf", kCloseGame));
  GtpPeer engine(
      {Path(AGON_PROGRAM_DIR) / "agon", "gtp", data_ / "model.safetensors", "--simulations=16"});
  ASSERT_EQ(engine.Ask("loadsgf " + (data_ / "game.sgf").string()), "=");
  ASSERT_EQ(engine.Ask("play b pass"), "=");
  ASSERT_EQ(engine.Ask("final_score"), "= B+0.5");
  EXPECT_THAT(engine.Ask("reg_genmove w"), testing::MatchesRegex("= [A-J][1-9]"));
  ASSERT_EQ(engine.Ask("komi 9.5"), "=");
  EXPECT_EQ(engine.Ask("reg_genmove w"), "= pass");
}

TEST_F(GoTest, GtpResignsANarrowLossWhileTheOpponentPasses) {
  BoardModel model = BusyModel("go(size=5)");
  // It never passes, and its value is always about -0.6.
  std::ranges::fill(model.weights["output.weight"].values, 0);
  model.weights["output.bias"].values[25] = -100;
  model.weights["output.bias"].values[26] = -0.7;
  const Path file = data_ / "gloomy.safetensors";
  ASSERT_OK(ReplaceFile(file, SerializeBoardModel(model)));
  for (const auto& [threshold, resigns] : {std::pair("-0.95", true), {"-1", false}}) {
    GtpPeer engine({Path(AGON_PROGRAM_DIR) / "agon", "gtp", file, "--simulations=0",
                    absl::StrCat("--resign-below=", threshold)});
    ASSERT_EQ(engine.Ask("komi 30"), "=");
    bool resigned = false;
    for (int move = 0; move < 10 && !resigned; ++move) {
      resigned = engine.Ask("genmove b") == "= resign";
      ASSERT_EQ(engine.Ask("play w pass"), "=");
    }
    EXPECT_EQ(resigned, resigns) << threshold;
  }
}

TEST_F(GoTest, AWholeGameAgainstGnuGoEndsWithTheSameStonesOnBothBoards) {
  if (!std::filesystem::exists(kGnuGo)) GTEST_SKIP() << "it needs Debian's gnugo";
  GtpPeer agon = Engine("go");
  GtpPeer gnugo({kGnuGo, "--mode=gtp", "--level=0", "--seed=1", "--chinese-rules",
                 "--allow-suicide", "--positional-superko", "--capture-all-dead"});
  const std::array seats = {&gnugo, &agon};
  for (GtpPeer* engine : seats) {
    for (const char* command : {"boardsize 9", "komi 7.5", "clear_board"}) {
      ASSERT_EQ(engine->Ask(command), "=");
    }
  }
  int moves = 0;
  for (int passes = 0; passes < 2; ++moves) {
    const std::string colour = moves % 2 == 0 ? "black" : "white";
    const std::string move = absl::AsciiStrToLower(seats[moves % 2]->Ask("genmove " + colour));
    ASSERT_THAT(move, testing::MatchesRegex("= ([a-j][1-9]|pass)"));
    ASSERT_EQ(seats[1 - moves % 2]->Ask("play " + colour + move.substr(1)), "=") << moves;
    passes = move == "= pass" ? passes + 1 : 0;
  }
  EXPECT_GT(moves, 30);
  const Words rows = absl::StrSplit(agon.Ask("showboard"), '\n');
  for (const auto& [colour, stone] : {std::pair("black", 'X'), {"white", 'O'}}) {
    Words stones = {"="};
    for (int row = 1; row <= 9; ++row) {
      for (int column = 0; column < 9; ++column) {
        if (rows.at(10 - row).at(3 + 2 * column) != stone) continue;
        stones.push_back("ABCDEFGHJ"[column] + std::to_string(row));
      }
    }
    const Words listed = absl::StrSplit(gnugo.Ask(absl::StrCat("list_stones ", colour)), ' ');
    EXPECT_THAT(listed, testing::UnorderedElementsAreArray(stones));
  }
}

TEST_F(GoTest, ARunsGamesAreExportedAsSgf) {
  Output(Train("run", {}, "go"));
  const std::vector<Json> games = JsonLines(Output({"games", "run", "--generation=1"}));
  const Words records = absl::StrSplit(Output({"games", "run", "--generation=1", "--format=sgf"}),
                                       '\n', absl::SkipEmpty());
  ASSERT_THAT(records, SizeIs(32));
  for (size_t i = 0; i < records.size(); ++i) {
    EXPECT_EQ(std::ranges::count(records[i], ';'), games[i]["moves"].size() + 1);
    EXPECT_THAT(records[i], HasSubstr(games[i]["returns"][0] == 1 ? "RE[B+" : "RE[W+"));
  }
}

}  // namespace
}  // namespace agon

// Outside engines in matches and runs, rating lists, and people's games.

#include <csignal>

#include "tests/e2e/model_fixture.h"

namespace agon {
namespace {

class EnginesTest : public ModelsTest {
 protected:
  static std::string OwnEngine(const std::string& model) {
    return absl::StrCat(AGON_PROGRAM_DIR "/agon gtp '", model,
                        "' --simulations=0 --resign-below=-1");
  }

  // An engine that agrees to everything, and runs `on_genmove` when it is asked for a move.
  static std::string Scripted(const std::string& on_genmove) {
    return absl::StrCat("while read command rest; do case $command in genmove) ", on_genmove,
                        R"(;; *) printf '=\r\n\r\n';; esac; done)");
  }

  Ended MatchAgainst(const std::string& command) const {
    return Agon({"match", "random", "gtp:" + command, "--game=hex(size=4)", "--games=2",
                 "--engine-seconds=2", "--json"});
  }
};

TEST_F(EnginesTest, AModelOverGtpPlaysTheSameGamesAsItDoesInside) {
  for (const char* game : {"go(size=5,suicide=0)", "othello", "connect_four"}) {
    const std::string model = ModelFile(game);
    const Words rest = {"--games=8", "--simulations=0", "--json"};
    const Json match = Json::parse(Output(Words{"match", model, "gtp:" + OwnEngine(model)} + rest));
    EXPECT_THAT(match["pairs"].get<std::vector<int>>(), ElementsAre(0, 0, 4, 0, 0)) << game;
  }
}

TEST_F(EnginesTest, AFaultyEngineIsAnErrorAndNeverAWin) {
  for (const auto& [command, error] : std::vector<std::pair<std::string, std::string>>{
           {"/nonexistent/engine", "status 127"},
           {"echo Welcome; cat", "not GTP"},
           {Scripted("echo out of memory >&2; exit 3"),
            "status 3, after it said \"out of memory\""},
           {Scripted("sleep 1000"), "no answer in 2s"},
           {Scripted(R"(printf '= a1\n\n')"), "is illegal"},
           {Scripted(R"(printf '= z9\n\n')"), "is not a move"},
           {Scripted(R"(printf '? tired\n\n')"), "with \"tired\""}}) {
    const Ended ended = MatchAgainst(command);
    EXPECT_THAT(ended, Exits(1, error));
    EXPECT_THAT(ended.out, IsEmpty());
  }
  EXPECT_EQ(Json::parse(MatchAgainst(Scripted(R"(printf '= RESIGN\n\n')")).out)["wins"], 2);
}

TEST_F(EnginesTest, ARunMeetsOnlyTheEnginesThatItsWorkersWereGiven) {
  const Words train = Train("run", {"alphazero.evaluation.opponents=[engine:mine]"});
  EXPECT_THAT(Agon(train), Exits(2, "no engine \"mine\" has been defined"));
  Output(train + Words{"--engine", "mine=" + OwnEngine(ModelFile())});
  EXPECT_THAT(Output({"status", "run"}),
              AllOf(HasSubstr("against engine:mine"), HasSubstr(") over engine:mine")));
  EXPECT_THAT(Agon(Train("broken", {"alphazero.evaluation.opponents=[engine:mine]"}) +
                   Words{"--engine", "mine=exit 3"}),
              Exits(1, "--engine 'mine=exit 3' resume"));
  EXPECT_THAT(Agon({"resume", "broken"}), Exits(2, "no engine \"mine\" has been defined"));
  // A finished run needs it no more.
  EXPECT_EQ(Agon({"resume", "run"}).status, 0);
}

TEST_F(EnginesTest, AFailureStillGivesTheGamesBeforeIt) {
  const Ended ended =
      Agon({"match", "rollouts:4", "random", "gtp:exit 3", "--game=hex(size=4)", "--games=2"});
  EXPECT_THAT(ended, Exits(1, "before that, rollouts:4 against random: "));
  EXPECT_THAT(ended.err, Not(HasSubstr("against gtp")));
}

TEST_F(EnginesTest, AnEngineThatHangsDoesNotOutliveItsMatch) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::string file = data_ / absl::StrCat("pid", signal);
    Program match(
        Command({"match", "random", "--game=hex(size=4)", "--games=2", "--threads=1",
                 "gtp:" + Scripted(absl::StrCat("sleep 1000 & echo $! >'", file, "'; wait"))}));
    ASSERT_TRUE(Eventually([&] { return ReadFile(file).value_or("").ends_with('\n'); }));
    const std::string status =
        absl::StrCat("/proc/", std::stoi(ReadFile(file).value()), "/cmdline");
    match.process().Signal(signal);
    EXPECT_TRUE(Eventually([&] { return ReadFile(status).value_or("").empty(); })) << signal;
  }
}

TEST_F(EnginesTest, ManyPlayersGetARatingList) {
  const Words match = {"match",  "rollouts:10",         "rollouts:200",
                       "random", "--game=connect_four", "--games=40"};
  const Json json = Json::parse(Output(match + Words{"--json"}));
  Words order;
  for (const Json& rated : json["ratings"]) order.push_back(rated["player"]);
  EXPECT_THAT(order, ElementsAre("rollouts:200", "rollouts:10", "random"));
  EXPECT_NEAR(json["ratings"][2]["elo"], 0, 1e-6);
  EXPECT_GT(json["ratings"][0]["elo_low"], 0);
  EXPECT_THAT(json["matches"], SizeIs(3));
  EXPECT_THAT(Output(match), HasSubstr("%  rollouts:200\n"));
  EXPECT_THAT(Agon({"match", "random"}), Exits(2, "SECOND"));
}

TEST_F(EnginesTest, SecondsAndThreadsLimitEveryCommandThatSearches) {
  const std::string model = ModelFile();
  const Json json =
      Json::parse(Output({"analyze", model, "--seconds=0.05", "--threads=2", "--json"}, "4\n"));
  EXPECT_EQ(json["pv"][0], json["move"]);
  EXPECT_THAT(json["visits"], SizeIs(7));
  EXPECT_THAT(json["values"], SizeIs(7));
  EXPECT_THAT(Output({"match", model, "random", "--seconds=0.002", "--games=2"}),
              HasSubstr("score"));
}

TEST_F(EnginesTest, ARunLearnsFromMoveListsAndNamesTheBadOnes) {
  const std::string file = data_ / "games.txt";
  ASSERT_OK(ReplaceFile(file,
                        "\xef\xbb\xbf# Everyone opens on the left.\r\n1213141\r\n\r\n1 5 1 6 "
                        "1-0\r\n1 2\r\n11111111\r\n1213141 0-1\r\n7\t5\t1-0\r\n"));
  const Ended ended =
      Agon(Train("run", {"alphazero.imported_games=" + file, "alphazero.training.import_epochs=300",
                         "alphazero.training.steps_per_task=40"}));
  EXPECT_THAT(ended, Exits(0, "imported 2 games, and left out 4"));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("games.txt:5: it stops"), HasSubstr("games.txt:6: move 7"),
                               HasSubstr("games.txt:7: its result"),
                               HasSubstr("games.txt:8: its moves end at a tab")));
  const Json first = Json::parse(Output({"analyze", "run:0", "--simulations=0", "--json"}, "\n"));
  // Training mirrors the games.
  EXPECT_GT(first["policy"]["1"].get<double>() + first["policy"]["7"].get<double>(), 0.8);
  EXPECT_GT(first["value"], 0.5);
  ASSERT_OK(RemoveAll(file));
  Output({"resume", "run", "--set=alphazero.generations=4"});
  Output({"verify", "run"});
  EXPECT_THAT(Output({"match", "run", "random", "--games=2"}), HasSubstr("score"));
}

TEST_F(EnginesTest, AFolderOfSgfIsImportedLessItsOddGames) {
  Output(Train("first", {"alphazero.game=go(size=5)"}, "go"));
  ASSERT_OK(CreateDirectories(data_ / "sgf/deep"));
  ASSERT_OK(ReplaceFile(data_ / "sgf/deep/all.SGF",
                        Output({"games", "first", "--generation=1", "--format=sgf"})));
  ASSERT_OK(ReplaceFile(
      data_ / "sgf/odd.sgf",
      "(;SZ[9]RE[B+R];B[aa])(;SZ[5]RE[?];B[aa])(;SZ[5]RE[W+R]AB[aa];W[bb])(;SZ[5]RE[W+R];B[cc])"
      "(;SZ[5]KM[30]RE[W+R];B[cc])"));
  ASSERT_OK(ReplaceFile(data_ / "sgf/.DS_Store", "?"));
  const Words check = {"check", "smoke/go",
                       "--set=alphazero.imported_games=" + (data_ / "sgf").string()};
  EXPECT_THAT(Agon(check + Words{"--set=alphazero.game=go(size=5)"}),
              Exits(0, "imported 33 games, and left out 4"));
  EXPECT_THAT(Agon(check + Words{"--set=alphazero.game=go(size=6)"}), Exits(2, "holds no game"));
}

}  // namespace
}  // namespace agon

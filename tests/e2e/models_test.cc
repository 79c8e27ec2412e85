// analyze, play, match, games and rules.

#include <fcntl.h>
#include <sys/stat.h>

#include "absl/strings/str_join.h"
#include "tests/e2e/model_fixture.h"

namespace agon {
namespace {

TEST_F(ModelsTest, AnalyzeAnswersEveryLineAndGoesOnAfterABadOne) {
  const Ended ended =
      Agon({"analyze", ModelFile(), "--positions", "-", "--json"},
           "121212\tignored\r\n9\n\n1212121\n\xff\n" + std::string(100'000, '1') + "\n7,1 21216");
  EXPECT_THAT(ended, Exits(2, "4 of 7 positions could not be used; line 2"));
  const std::vector<Json> answers = JsonLines(ended.out);
  ASSERT_THAT(answers, SizeIs(7));
  for (const int line : {0, 6}) {
    EXPECT_EQ(answers[line]["move"], "1");
    EXPECT_EQ(answers[line]["value"], 1);
  }
  EXPECT_THAT(answers[2]["policy"], SizeIs(7));
  for (const int line : {1, 3, 4, 5}) EXPECT_TRUE(answers[line].contains("error")) << line;
}

TEST_F(ModelsTest, AnalyzeAnswersEachLineBeforeTheNextArrives) {
  const Path pipe = data_ / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const Program analyze(Command({"analyze", ModelFile(), "--positions", pipe, "--json"}));
  const File input = File::Open(pipe, O_RDWR).value();
  for (int lines = 1; lines <= 3; ++lines) {
    ASSERT_OK(input.Write("44\n"));
    EXPECT_TRUE(Eventually([&] { return std::ranges::count(analyze.out(), '\n') == lines; }));
  }
}

TEST_F(ModelsTest, APositionsFileMayBeUtf16) {
  using namespace std::string_literals;
  ASSERT_OK(ReplaceFile(data_ / "list",
                        "\xff\xfe"
                        "4\0\r\0\n\0"s));
  EXPECT_EQ(Output({"analyze", ModelFile(), "--positions", data_ / "list"}),
            Output({"analyze", ModelFile()}, "4"));
}

TEST_F(ModelsTest, BadModelFilesAreNamed) {
  const std::string bytes = ReadFile(ModelFile()).value();
  for (const std::string& content :
       Words{"", "text, not a model", bytes.substr(0, bytes.size() - 1)}) {
    ASSERT_OK(ReplaceFile(data_ / "bad", content));
    EXPECT_THAT(Agon({"analyze", data_ / "bad"}), Exits(2, "/bad: "));
  }
  EXPECT_THAT(Agon({"play", "none.safetensors"}), Exits(1, "none.safetensors: No such file"));
  EXPECT_THAT(Agon({"analyze", ModelFile(), "--positions", "none"}),
              Exits(1, "none: No such file"));
}

TEST_F(ModelsTest, AGameWithPointsEndsWithItsScore) {
  std::string passes;
  for (int move = 0; move < 50; ++move) passes += "pass\n";
  EXPECT_THAT(Output({"play", ModelFile("go(size=3,komi=0.5)")}, passes),
              HasSubstr("You have 0 points, and Agon "));
}

TEST_F(ModelsTest, PlayWorksFromEitherSeatAndSurvivesBadMoves) {
  std::string moves = "z9\n\n";
  for (const char* cell : {"A1", "a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "c3"}) {
    absl::StrAppend(&moves, cell, "\n");
  }
  for (const std::string seat : {"first", "second"}) {
    const std::string text = Output({"play", ModelFile("tic_tac_toe"), "--seat", seat}, moves);
    EXPECT_THAT(text, AllOf(HasSubstr("\"z9\" is not a move"), HasSubstr("is illegal"),
                            HasSubstr("Agon wins"), Not(HasSubstr("points"))));
    EXPECT_EQ(text.find("Agon plays") < text.find("Your move"), seat == "second");
  }
  EXPECT_THAT(Output({"play", ModelFile()}, "4\n"), HasSubstr("unfinished"));
}

TEST_F(ModelsTest, PlayGivesHintsAndTakesMovesBack) {
  const Words play = {"play", ModelFile("tic_tac_toe"), "--simulations=100000"};
  const std::string moves = "a1\na2\na3\nb1\nb2\nb3\nc1\nc2\nc3\n";
  const std::string text = Output(play, "undo\nb2\nhint\nundo\nundo\n" + moves);
  EXPECT_THAT(text,
              AllOf(HasSubstr("no move to take back"), HasSubstr("(your value: +0.00, proven)")));
  const std::string plain = Output(play, moves);
  EXPECT_THAT(text, testing::EndsWith(plain.substr(plain.find("Your move"))));
}

TEST_F(ModelsTest, AMatchIsTheSameOnAnyNumberOfThreadsAndMayStopEarly) {
  const Words match = {"match", ModelFile(), "random", "--games=100", "--simulations=32", "--json"};
  const Json whole = Json::parse(Output(match + Words{"--threads=1"}));
  EXPECT_EQ(whole, Json::parse(Output(match + Words{"--threads=3"})));
  EXPECT_EQ(whole["wins"].get<int>() + whole["draws"].get<int>() + whole["losses"].get<int>(), 100);
  EXPECT_GT(whole["elo_low"], 200);
  const Json early = Json::parse(Output(match + Words{"--stop-early", "--threads=3"}));
  EXPECT_EQ(early["verdict"], "stronger");
  EXPECT_LE(early["distinct_games"], 32);
  EXPECT_THAT(
      Output({"match", ModelFile(), ModelFile(), "--simulations=0", "--stop-early"}),
      AllOf(HasSubstr("score 50.0%"), HasSubstr("Elo +0"), HasSubstr("does not lead by 50 Elo")));
  EXPECT_THAT(Output({"match", "rollouts:50", "random", "--game=tic_tac_toe"}),
              HasSubstr("rollouts:50 is stronger"));
}

TEST_F(ModelsTest, AMatchThatCannotBePlayedSaysWhy) {
  EXPECT_THAT(Agon({"match", "random", "random"}), Exits(2, "give --game"));
  EXPECT_THAT(Agon({"match", ModelFile(), ModelFile("othello")}), Exits(2, "plays othello"));
  EXPECT_THAT(Agon({"match", ModelFile(), "rollouts:0"}), Exits(2, "needs an N from 1"));
  EXPECT_THAT(Agon({"match", ModelFile(), "random", "--games=3"}), Exits(2, "must be even"));
  EXPECT_THAT(Agon({"match", ModelFile(), "random", "--margin=nan"}), Exits(2, "--margin"));
}

TEST_F(ModelsTest, ARunsModelsAndGamesAreFoundBySeedAndGeneration) {
  Output(Train("run", {"num_runs=2"}));
  const auto opinion = [&](const std::string& model) {
    return Output({"analyze", model, "--simulations=0", "--json"}, "4\n");
  };
  EXPECT_EQ(opinion("run:seed-43:2"),
            opinion(data_ / "run/checkpoints/seed-43/previous.safetensors"));
  EXPECT_EQ(opinion("run:seed-42"), opinion((data_ / "run").string() + ":seed-42:best"));
  EXPECT_NE(opinion("run:seed-42:latest"), opinion("run:seed-43:latest"));
  EXPECT_THAT(Agon({"analyze", "run"}), Exits(2, "name one, as in run:seed-42"));
  EXPECT_THAT(Agon({"analyze", "run:seed-42:newest"}), Exits(2, "cannot read"));
  EXPECT_THAT(Agon({"analyze", "run:seed-42:1"}), Exits(1, "generation-1"));

  const std::vector<Json> games = JsonLines(
      Output({"games", "run", "--seed=43", "--generation=2", "--end-reason=four_in_a_row"}));
  ASSERT_THAT(games, Not(IsEmpty()));
  for (const Json& game : games) {
    EXPECT_EQ(game["id"].get<int>() / 32, 1);
    const Json end = Json::parse(
        Output({"rules", "connect_four", "replay"}, absl::StrJoin(game["moves"].get<Words>(), "")));
    EXPECT_EQ(end["end_reason"], "four_in_a_row");
    EXPECT_EQ(end["returns"], game["returns"]);
    EXPECT_EQ(end["scores"], game["scores"].back());
  }
}

TEST_F(ModelsTest, RulesCountsReplaysAndChecks) {
  EXPECT_EQ(Output({"rules", "connect_four", "perft", "7"}), "823536\n");
  EXPECT_EQ(Output({"rules", "connect_four", "perft", "1000000000000"}), "0\n");
  EXPECT_THAT(Output({"rules", "tic_tac_toe", "check"}), HasSubstr("conforms"));
  EXPECT_EQ(Output({"rules", "connect_four(rows=4,columns=4)", "replay"}, "1111\n"),
            R"({"legal_moves":["2","3","4"],"terminal":false,"mover":0,"returns":[0,0],)"
            R"("scores":[0.0,0.0],"end_reason":null})"
            "\n");
  EXPECT_THAT(Agon({"rules", "chess", "check"}), Exits(2, "unknown game"));
  EXPECT_THAT(Agon({"rules", "connect_four", "perft"}), Exits(2, "needs a DEPTH"));
}

}  // namespace
}  // namespace agon

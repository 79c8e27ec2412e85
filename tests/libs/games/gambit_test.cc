#include "absl/strings/str_replace.h"
#include "agon/rng.h"
#include "games/conformance.h"
#include "games/gambit/game_file.h"
#include "solvers/solve.h"
#include "tests/support/matchers.h"
#include "tests/support/reference_data.h"

namespace agon {
namespace {

// A toll of 1 is paid at the root. The second player does not see the coin.
constexpr std::string_view kCoinGame = R"(EFG 2 R "A \"coin\"
game" { "Ann" "Bo" } "a comment"
c "" 1 "" { "heads" 1/3 "tails" .667 } 9 "toll" { -1, 1 }
p "" 1 7 "" { "stay" "go" } 0
t "" 0
p "" 2 7 "guess" { "x" "x" } 0
t "" 1 "" { 4 -4 }
t "" 2 "" { -2e0, 2, }
p "" 1 3 "" { "stay" "go" } 0
t "" 0
p "" 2 7 0
t "" 2
t "" 1 "" { 4 -4 }
)";

constexpr std::string_view kPayoffList = R"(NFG 1 D "" { "row" "column" } { 2 3 }
6 0  1 0  0 2  1 2  0 8  1 0)";

constexpr std::string_view kOutcomeList = R"(NFG 1 R "" { "row" "column" }
{ { "up" "down" } { "x" "y" "z" } } ""
{ { "" 6, 0 } { "" 1, 0 } { "" 0, 2 } { "" 1, 2 } { "" 0, 8 } }
1 2 3 4 5 2)";

absl::StatusOr<std::unique_ptr<TabularGame>> ListText(std::string_view text) {
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<Game> game, ParseGameFile(text));
  return EnumerateGame(std::move(game), 1'000'000);
}

ExactValues UniformValuesOf(std::string_view text) {
  const auto game = ListText(text).value();
  return game->Evaluate(UniformTable(*game), {}).value();
}

auto AreNear(const std::vector<double>& values) {
  return testing::Pointwise(testing::DoubleNear(1e-9), values);
}

std::string Chain(int depth) {
  std::string text = R"(EFG 2 R "" { "" })";
  for (int i = 0; i < depth; ++i)
    absl::StrAppend(&text, "\np \"\" 1 ", i, R"( "" { "" "" } 0 t "" 0)");
  return text + R"( t "" 1 "" { 1 })";
}

TEST(Gambit, AnExtensiveFormHasItsInnerPayoffsAndSharedSets) {
  const ExactValues exact = UniformValuesOf(kCoinGame);
  EXPECT_THAT(exact.values, AreNear({-0.5, 0.5}));
  const double heads = (1.0 / 3) / (1.0 / 3 + 0.667);
  EXPECT_THAT(exact.best_response_values, AreNear({0, 1 + (2 * (1 - heads) - 4 * heads) / 2}));
  EXPECT_OK(CheckConformance(*ParseGameFile(kCoinGame).value(), 50));
}

TEST(Gambit, BothStrategicFormsChangeTheFirstPlayersStrategyFastest) {
  for (const std::string_view text : {kPayoffList, kOutcomeList}) {
    EXPECT_THAT(UniformValuesOf(text).values, AreNear({1.5, 2}));
    EXPECT_THAT(UniformValuesOf(text).best_response_values, AreNear({2, 4}));
    EXPECT_TRUE(ListText(text).value()->Find(1, "1"));
  }
}

TEST(Gambit, AFileIsTheSameGameHoweverItIsSaved) {
  const std::string text(kCoinGame);
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& saved :
       {utf16, "\xef\xbb\xbf" + text, absl::StrReplaceAll(text, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(text, {{"\n", "\r"}})}) {
    EXPECT_EQ(ParseGameFile(saved).value()->info().spec, ParseGameFile(text).value()->info().spec);
  }
  const std::string squeezed =
      absl::StrReplaceAll(text, {{"\n", "\t"}, {"{ ", "{"}, {" }", "}"}, {"Ann", "\xe9"}});
  EXPECT_EQ(UniformValuesOf(squeezed).best_response_values,
            UniformValuesOf(text).best_response_values);
}

TEST(Gambit, ABadFileGetsItsLineAndTheCause) {
  struct Edit {
    std::string_view text;
    std::string old;
    std::string replacement;
    std::string message;
  };
  for (const Edit& edit : std::vector<Edit>{
           {kCoinGame, "EFG 2", "EFG 3", "line 1: expected the version 2"},
           {kCoinGame, ".667", ".5", "line 3: the probabilities sum to 0.83"},
           {kCoinGame, "1/3", "-1/3", "line 3: a probability is negative"},
           {kCoinGame, "1/3", "1/0", "line 3: \"1/0\" is not a number"},
           {kCoinGame, "-2e0", "nan", "line 8: \"nan\" is not a number"},
           {kCoinGame, "-2e0,", "-2,5", "line 8: expected } after one payoff for each player"},
           {kCoinGame, "{ -1, 1 }", "{ -1 }", "line 3: expected a payoff for each player"},
           {kCoinGame, "\"\" 1 3", "\"\" 3 3", "line 9: there is no player 3"},
           {kCoinGame, "2 7 0", "2 8 0", "line 11: information set 8 of player 2 is new"},
           {kCoinGame, "2 7 0", R"(2 7 "guess" { "x" } 0)",
            "line 11: information set 7 of player 2 differs"},
           {kCoinGame, "t \"\" 2\n", "t \"\" 5\n", "line 12: outcome 5 is new"},
           {kCoinGame, R"(t "" 2 "")", R"(t "" 1 "")", "line 8: outcome 1 differs"},
           {kCoinGame, R"(t "" 2 "")", R"(t "" 0 "")", "line 8: outcome 0 pays nothing"},
           {kCoinGame, "t \"\" 2\n", "",
            "line 12: expected a node, which begins with c, p or t, but the file ends"},
           {kCoinGame, "t \"\" 2\n", "t \"\" 2 t \"\" 2\n", "line 13: expected nothing after"},
           {kCoinGame, "\"Ann\"", "\xe2\x80\x9cZ\xe2\x80\x9d",
            "line 2: expected a player's name in straight"},
           {kPayoffList, "8  1 0", "8", "line 2: expected one of 12 payoffs, but the file ends"},
           {kPayoffList, "{ 2 3 }", "{ 2 0 }", "line 1: each player needs a strategy"},
           {kPayoffList, "{ 2 3 }", "{ 99999 99999 }",
            "line 1: the game has more than 2000000 profiles"},
           {kOutcomeList, "5 2", "6 2", "line 4: there is no outcome 6"}}) {
    EXPECT_THAT(ParseGameFile(absl::StrReplaceAll(edit.text, {{edit.old, edit.replacement}})),
                IsRefused(edit.message));
  }
}

TEST(Gambit, ADamagedFileIsReadOrRefusedButNeverCrashes) {
  constexpr std::string_view kLetters = "0123 {}\",/-.ecpt\n\\";
  Rng rng(3);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(std::array{kCoinGame, kPayoffList, kOutcomeList}[trial % 3]);
    text.replace(rng.Below(text.size()), rng.Below(3), rng.Below(3),
                 kLetters[rng.Below(kLetters.size())]);
    const auto game = ListText(text);
    if (game.ok()) {
      EXPECT_TRUE(std::isfinite((*game)->Evaluate(UniformTable(**game), {}).value().NashConv()));
    } else {
      EXPECT_THAT(game, testing::AnyOf(IsRefused("line "), IsRefused("perfect recall")));
      ++refused;
    }
  }
  EXPECT_THAT(refused, AllOf(testing::Gt(500), testing::Lt(2800)));
}

TEST(Gambit, TheDeepestTreeIsSolvedAndADeeperOneIsRefused) {
  EXPECT_EQ(UniformValuesOf(Chain(10'000)).best_response_values[0], 1);
  EXPECT_THAT(ParseGameFile(Chain(10'001)), IsRefused("more than 10000 moves deep"));
}

TEST(Gambit, AGameWithoutPerfectRecallIsRefusedByItsSet) {
  const std::string forgets = absl::StrReplaceAll(kCoinGame, {{"\"\" 2 7", "\"\" 1 8"}});
  EXPECT_THAT(ListText(forgets), IsRefused("perfect recall: in information set \"8\", player 1"));
}

using GambitSamples = ReferenceDataTest;

TEST_F(GambitSamples, EachHasItsKnownFigures) {
  enum : uint8_t {
    kFile,
    kPlayers,
    kNodes,
    kLeaves,
    kSets,
    kRecall,
    kSum,
    kValues,
    kNashConv,
    kFraction,
    kValue
  };
  const auto numbers = [](const std::string& cell) {
    std::vector<double> values;
    for (const std::string_view word : absl::StrSplit(cell, ' '))
      values.push_back(std::stod(std::string(word)));
    return values;
  };
  int files = 0;
  for (const Row& row : Table("game_trees/index.tsv")) {
    if (row[kFile] == "file") continue;
    SCOPED_TRACE(row[kFile]);
    ++files;
    const std::string text = Read(Path("game_trees") / row[kFile]);
    const auto game = ListText(text);
    if (row[kRecall] == "no") {
      EXPECT_THAT(game, IsRefused("lacks perfect recall: in information set"));
      continue;
    }
    ASSERT_OK(game);
    EXPECT_OK(CheckConformance(*(*game)->game(), 20));
    for (Player player = 0; player < std::stoi(row[kPlayers]); ++player) {
      EXPECT_EQ((*game)->SlotStarts(player).size() - 1, numbers(row[kSets])[player]);
    }
    EXPECT_THAT(UniformValuesOf(text).values, AreNear(numbers(row[kValues])));
    EXPECT_NEAR(UniformValuesOf(text).NashConv(), std::stod(row[kNashConv]), 1e-9);
    if (row[kValue].empty()) continue;
    const Solution solution =
        SolveGame(**game, {.target = 5e-9}, [](const Solution&) { return true; }).value();
    EXPECT_NEAR(solution.values.values[0], std::stod(row[kValue]), 1e-8);
  }
  EXPECT_EQ(files, 25);
}

}  // namespace
}  // namespace agon

#include "solvers/policy_file.h"

#include "absl/strings/str_replace.h"
#include "agon/rng.h"
#include "games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class PolicyFileTest : public testing::Test {
 protected:
  PolicyFileTest() {
    EXPECT_OK(WritePolicyFile(path_, *kuhn_, "kuhn_poker", UniformTable(*kuhn_)));
    text_ = ReadFile(path_).value();
  }

  absl::StatusOr<PolicyTable> Read(const std::string& text) const {
    EXPECT_OK(ReplaceFile(path_, text));
    return ReadPolicyFile(path_, *kuhn_);
  }

  absl::StatusOr<PolicyTable> ReadWith(std::string_view old, std::string_view replacement) const {
    return Read(absl::StrReplaceAll(text_, {{old, replacement}}));
  }

  TempDir folder_;
  Path path_ = folder_ / "table.json";
  std::unique_ptr<TabularGame> kuhn_ = EnumerateGame(LoadGame("kuhn_poker").value(), 100).value();
  std::string text_;
};

TEST_F(PolicyFileTest, ARandomTableComesBackAsItWas) {
  Rng rng(1);
  const auto at_random = [&](const Decision& /*decision*/, std::span<double> weights) {
    for (double& weight : weights) weight = std::pow(rng.Uniform(), 20);
  };
  for (const char* spec : {"leduc_poker", "kuhn_poker(players=3)", "tic_tac_toe"}) {
    const auto game = EnumerateGame(LoadGame(spec).value(), 10'000).value();
    const PolicyTable table = Tabulate(*game, at_random).value();
    ASSERT_OK(WritePolicyFile(path_, *game, spec, table));
    EXPECT_EQ(GameOfPolicyFile(path_).value(), spec);
    const PolicyTable read = ReadPolicyFile(path_, *game).value();
    for (size_t player = 0; player < table.size(); ++player) {
      EXPECT_THAT(read[player], testing::Pointwise(testing::DoubleNear(1e-15), table[player]));
    }
  }
  EXPECT_THAT(Entries(folder_.path()), SizeIs(1));
}

TEST_F(PolicyFileTest, ItIsReadAsPeopleSaveIt) {
  std::string utf16 = "\xff\xfe";
  for (const char letter : text_) utf16 += {letter, '\0'};
  const PolicyTable uniform = UniformTable(*kuhn_);
  EXPECT_EQ(Read(utf16).value(), uniform);
  EXPECT_EQ(Read("\xef\xbb\xbf" + text_).value(), uniform);
  EXPECT_EQ(ReadWith("\n", "\r\n").value(), uniform);
  EXPECT_EQ(ReadWith("0.5", "4.999999e-1").value(), uniform);
  EXPECT_EQ(
      ReadWith("\"game\"", R"("notes": {"policy": [1, [null]], "game": "x"}, "other")").value(),
      uniform);
  EXPECT_EQ(GameOfPolicyFile(path_).value(), "");
}

TEST_F(PolicyFileTest, EachFaultIsNamed) {
  const std::string entry = R"("Qb": [0.5, 0.5])";
  for (const auto& [replacement, message] : std::map<std::string, std::string>{
           {R"("Qb": [0.5, 0.4])",
            R"(policy[1]: information state "Qb" has probabilities that sum to 0.9)"},
           {R"("Qb": [1])", R"("Qb" has 2 legal actions, but 1)"},
           {R"("Qb": [])", R"("Qb" has 2 legal actions, but 0)"},
           {R"("Qb": [1.5, -0.5])", R"("Qb" has a negative)"},
           {R"("Qb": ["0.5", 0.5])", R"("Qb" needs a list)"},
           {R"("Qb": {"pass": 1})", R"("Qb" needs a list)"},
           {R"("Qb": 1)", R"("Qb" needs a list)"},
           {R"("Qb": [NaN, 1])", "not JSON"},
           {R"("Qx": [0.5, 0.5])", R"("Qx" is not in the game)"},
           {R"("Qp": [0.5, 0.5])", R"("Qp" is given twice)"}}) {
    EXPECT_THAT(ReadWith(entry, replacement), IsRefused(message));
  }
  EXPECT_THAT(ReadWith(entry + ",", ""), IsRefused(R"("Qb" is missing)"));
  EXPECT_THAT(ReadWith("\"format_version\": 1", "\"format_version\": 2"), IsRefused("is 2, but"));
  EXPECT_THAT(ReadWith("format_version", "version"), IsRefused("no format_version"));
  EXPECT_THAT(ReadWith("}]}", "}, {}]}"), IsRefused("more players"));
  EXPECT_THAT(Read(R"({"format_version": 1})"), IsRefused("has 0 players"));
  EXPECT_THAT(Read(std::string(1'000'000, '[')), IsRefused("a table is"));
  for (size_t length = 0; length + 1 < text_.size(); ++length) {
    EXPECT_THAT(Read(text_.substr(0, length)), IsRefused("table.json: "));
  }
}

}  // namespace
}  // namespace agon

#include <cmath>

#include "absl/strings/str_replace.h"
#include "config/render.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

constexpr std::string_view kClean =
    "# A comment.\n"
    "seed: 1000000\n"
    "alphazero:\n"
    "  game: connect_four\n"
    "  training:\n"
    "    learning_rate: 0.002\n"
    "    symmetries: false\n"
    "  evaluation:\n"
    "    opponents: [rollouts:5]\n";

std::string Resolved(std::string_view text, const Words& overrides = {}) {
  const absl::StatusOr<v1::Config> config = ParseConfig(text, overrides);
  return config.ok() ? ConfigToYaml(*config) : config.status().ToString();
}

std::string Edited(std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(kClean, {{from, to}});
}

std::string Utf16(std::string_view ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string Repeat(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Config, FillsDefaultsAndKeepsWhatIsGiven) {
  const v1::Config config = ParseConfig(kClean).value();
  EXPECT_EQ(config.seed(), 1'000'000);
  EXPECT_EQ(config.alphazero().training().learning_rate(), 0.002);
  EXPECT_FALSE(config.alphazero().training().symmetries());
  EXPECT_EQ(config.alphazero().network().blocks(), 3);
  EXPECT_FALSE(config.has_learner_threads());
}

TEST(Config, ReadsTheSameHoweverAnEditorSavedIt) {
  const std::string crlf = Edited("\n", "\r\n");
  for (const std::string& variant : {
           crlf,
           Edited("\n", "\r"),
           Edited("\n", " \t\n\n"),
           Edited(": ", ":\u00a0"),
           "\xef\xbb\xbf" + crlf,
           "\xff\xfe" + Utf16(crlf, false),
           "\xfe\xff" + Utf16(crlf, true),
           Utf16(crlf, false),
           Utf16(crlf, true),
           Edited("A comment", "Caf\xe9"),
           absl::StrCat("---\n", kClean, "...\n"),
           absl::StrCat(kClean, "---\n"),
           std::string(kClean.substr(0, kClean.size() - 1)),
           std::string(R"({"seed": 1e6, "alphazero": {"game": "connect_four",)"
                       "\n\t"
                       R"("training": {"learning_rate": 2E-3, "symmetries": false},)"
                       R"("evaluation": {"opponents": ["rollouts:5"]}}})"),
       }) {
    EXPECT_EQ(Resolved(variant), Resolved(kClean)) << variant;
  }
}

TEST(Config, ReadsEverySpellingOfANumberOrFlag) {
  for (const char* seed :
       {"1e6", "1_000_000", "1.0E+6", "+1000000", "1000000.0", "0xF4240", "'1000000'"}) {
    EXPECT_EQ(Resolved(Edited("1000000", seed)), Resolved(kClean));
  }
  for (const char* rate : {".002", "2e-3", "0.00200"}) {
    EXPECT_EQ(Resolved(Edited("0.002", rate)), Resolved(kClean));
  }
  for (const char* flag : {"False", "no", "OFF"}) {
    EXPECT_EQ(Resolved(Edited("false", flag)), Resolved(kClean));
  }
}

TEST(Config, RefusesNumbersThatAreAmbiguousOrOutOfRange) {
  for (const char* seed :
       {"1,000", "1 000", "1.5", "-1", "1e99", ".nan", "nan", ".inf", "ten", "", "[1]"}) {
    EXPECT_THAT(ParseConfig(Edited("1000000", seed)),
                IsRefused("mine.yaml:2: seed must be a whole"))
        << seed;
  }
}

TEST(Config, ALeadingExclamationMarkIsNeverDropped) {
  const auto parse = [](const std::string& formula) {
    return ParseConfig(
        "\xef\xbb\xbf# \xc3\xa9\r\ntemporal:\r\n  game: stag_hunt\r\n  objectives:\r\n  - "
        "default\r\n  - " +
        formula);
  };
  for (const char* formula : {"!F mismatch", "! mismatch", "!mismatch", "!!F mismatch",
                              "&a ! mismatch", "!(mismatch) U hare_0", "! [a]"}) {
    EXPECT_THAT(parse(formula), IsRefused("mine.yaml:6")) << formula;
  }
  EXPECT_THAT(parse("! mismatch"), IsRefused("must be in quotes"));
  for (const char* formula : {"'!mismatch'", "&a \"!mismatch\"", "|-\n    !mismatch"}) {
    EXPECT_EQ(parse(formula).value().temporal().objectives(1), "!mismatch");
  }
}

TEST(Config, ReportsEveryFaultWithItsLine) {
  EXPECT_EQ(
      ParseConfig("seed: 1\n"
                  "seed: 2\n"
                  "device: gpu\n"
                  "alphazero:\n"
                  "  game: connect_four\n"
                  "  search:\n"
                  "    simulatons: 5\n"
                  "  network: {blocks: 100}\n"
                  "  evaluation: {games: 33}\n")
          .status()
          .message(),
      "mine.yaml:2: seed is repeated; it is first set at mine.yaml:1\n"
      "mine.yaml:7: unknown key \"simulatons\" in alphazero.search; did you mean \"simulations\"?\n"
      "mine.yaml:8: alphazero.network.blocks must be a whole number from 0 to 64, not \"100\"\n"
      "mine.yaml:9: alphazero.evaluation.games must be even: games come in pairs\n"
      "mine.yaml:3: device must be auto, cpu, cuda or cuda:N, not \"gpu\"");
}

TEST(Config, NamesWhatIsMissingOrMalformed) {
  EXPECT_THAT(ParseConfig(""), IsRefused("needs a method's section, one of: alphazero"));
  EXPECT_THAT(ParseConfig("alphazero:"), IsRefused("mine.yaml:1: alphazero.game is required"));
  EXPECT_THAT(ParseConfig("alphazero: 3"), IsRefused("alphazero must be a section"));
  EXPECT_THAT(ParseConfig("alphazero: {game: chess}"), IsRefused("unknown game \"chess\""));
  EXPECT_THAT(ParseConfig("alphazero: {game: \xff}"), IsRefused("game must be text"));
  EXPECT_THAT(ParseConfig(Edited("  ", "\t")), IsRefused("indent with spaces"));
  EXPECT_THAT(ParseConfig("a: [1,\nb: }"), IsRefused("mine.yaml:2:"));
  EXPECT_THAT(ParseConfig(absl::StrCat(kClean, "---\nseed: 2")), IsRefused("second YAML document"));
  EXPECT_THAT(ParseConfig(kClean, {"alphazero.evaluation.games=8"}),
              IsRefused("would not replace best"));
  EXPECT_THAT(ParseConfig(Edited("rollouts:5", "minimax")), IsRefused("not \"minimax\""));
}

TEST(Config, OverridesTakeDottedKeysAndYamlValues) {
  const v1::Config config = ParseConfig(kClean, {"seed=null", "alphazero.network={blocks: 1}",
                                                 "alphazero.evaluation.opponents=[random]"})
                                .value();
  EXPECT_EQ(config.seed(), 42);
  EXPECT_EQ(config.alphazero().network().blocks(), 1);
  EXPECT_THAT(config.alphazero().evaluation().opponents(), ElementsAre("random"));
  EXPECT_THAT(ParseConfig(kClean, {"sed=1"}), IsRefused("--set \"sed=1\": unknown key"));
  EXPECT_THAT(ParseConfig(kClean, {"seed"}), IsRefused("KEY=VALUE"));
  EXPECT_THAT(ParseConfig(kClean, {"seed="}), IsRefused("KEY=VALUE"));
  EXPECT_THAT(ParseConfig(kClean, {"seed.x=1"}), IsRefused("not a section"));
}

TEST(Config, AliasesWorkWithinTheLimits) {
  EXPECT_EQ(ParseConfig("seed: &n 7\nalphazero: {game: tic_tac_toe, generations: *n}")
                .value()
                .alphazero()
                .generations(),
            7);
}

TEST(Config, RefusesWhatIsTooLargeOrTooDeepAliasesIncluded) {
  std::string wide = "a0: &a0 [x, x]\n";
  std::string deep = wide;
  for (int i = 1; i < 60; ++i) {
    if (i < 12)
      absl::StrAppend(&wide, "a", i, ": &a", i, " [", Repeat(absl::StrCat("*a", i - 1, ","), 9),
                      "]\n");
    absl::StrAppend(&deep, "a", i, ": &a", i, " [*a", i - 1, "]\n");
  }
  EXPECT_THAT(ParseConfig(wide), IsRefused("aliases written out"));
  EXPECT_THAT(ParseConfig("a: &a " + Repeat("x", 100'000) + "\nb: [" + Repeat("*a,", 20) + "]"),
              IsRefused("aliases written out"));
  EXPECT_THAT(ParseConfig(deep), IsRefused("nested deeper"));
  EXPECT_THAT(ParseConfig("a: &a [*a]"), IsRefused("refers to itself"));
  for (const char* opener : {"[", "{a: ", "- ", "? "}) {
    EXPECT_THAT(ParseConfig(Repeat(opener, 50'000)), IsRefused("nested deeper")) << opener;
  }
  EXPECT_THAT(ParseConfig(Repeat("#", kMaxYamlBytes + 1)), IsRefused("larger than the limit"));
}

TEST(Config, AMangledFileIsRefusedOrReadsBackExactly) {
  const std::string whole = Resolved(kClean);
  constexpr std::string_view kNoise = "\n :-[]{},&*!|>'\"#%@?.e0123456789\t\xff";
  Rng rng(1);
  int accepted = 0;
  for (int i = 0; i < 1000; ++i) {
    std::string text = whole;
    for (int edits = 0; edits <= i % 3; ++edits) {
      text.replace(rng.Below(text.size()), rng.Below(2), 1, kNoise[rng.Below(kNoise.size())]);
    }
    if (const absl::StatusOr<v1::Config> config = ParseConfig(text); config.ok()) {
      EXPECT_EQ(ParseConfig(ConfigToYaml(*config)).value().SerializeAsString(),
                config->SerializeAsString());
      ++accepted;
    } else {
      EXPECT_THAT(config, IsRefused("mine.yaml")) << text;
    }
  }
  EXPECT_GT(accepted, 5);
}

TEST(Config, OneThatArrivesAsAMessageIsCheckedToo) {
  v1::Config config = ParseConfig(kClean).value();
  config.mutable_alphazero()->mutable_self_play()->set_games_per_task(0);
  config.mutable_alphazero()->mutable_search()->set_c_puct(NAN);
  EXPECT_THAT(AllMethods().Resolve(ConfigBuilder(config)),
              AllOf(IsRefused("games_per_task must be"), IsRefused("c_puct must be")));
}

TEST(Config, TheReferencePageListsTheSchema) {
  EXPECT_THAT(ReadFile(SourcePath("docs/config.md")).value(), HasSubstr(ConfigReference()))
      << "paste the output of `agon keys` into docs/config.md";
}

TEST(Config, AKeyThatWouldBeDroppedIsRefused) {
  const Words methods = {"alphazero: {game: go}\n", "temporal: {game: coins}\n",
                         "coevolution: {probe: {predator: false}}\n"};
  for (const std::string& first : methods) {
    for (const std::string& second : methods) {
      if (first == second) continue;
      EXPECT_THAT(
          ParseConfig(first + second),
          IsRefused("mine.yaml:2: " + second.substr(0, second.find(':')) + " cannot go with"));
    }
  }
  EXPECT_THAT(ParseConfig(methods[0], {"temporal.game=coins"}),
              IsRefused("cannot go with alphazero"));
  EXPECT_OK(ParseConfig(methods[0], {"alphazero=null", "temporal.game=coins"}));

  const std::string tuned_ppo = "temporal: {game: coins, ippo: {epochs: 9}}";
  EXPECT_THAT(ParseConfig("temporal: {game: coins, trainer: iql, ippo: {epochs: 9}}"),
              IsRefused("temporal.ippo.epochs has no effect, since temporal.trainer is iql"));
  EXPECT_THAT(ParseConfig(tuned_ppo, {"temporal.iql.burn_in=2"}), IsRefused("has no effect"));
  EXPECT_THAT(ParseConfig("temporal: {game: coins, ippo: {epochs: 9}, iql: {burn_in: 2}}"),
              IsRefused("temporal.iql.burn_in has no effect"));
  const v1::Config switched = ParseConfig(tuned_ppo, {"temporal.trainer=iql"}).value();
  EXPECT_OK(ParseConfig(ConfigToYaml(switched)));
  // A resolved file states its trainer, and has a section for each.
  const std::string resolved = ConfigToYaml(ParseConfig(tuned_ppo).value());
  EXPECT_THAT(
      ParseConfig(absl::StrReplaceAll(resolved, {{"batch_sequences: 16", "batch_sequences: 8"}})),
      IsRefused("temporal.iql.batch_sequences has no effect"));
  EXPECT_THAT(ParseConfig(absl::StrReplaceAll(resolved, {{"trainer: ippo", "trainer: iql"}})),
              IsRefused("temporal.ippo.epochs has no effect"));
}

TEST(Config, MergeKeysFillInWhatASectionLeavesOut) {
  const auto predator = [](const std::string& section) {
    return ParseConfig(
               "coevolution:\n  probe: {predator: false}\n  prey: &both {population: 7, episodes: "
               "3}\n  predator: " +
               section)
        .value()
        .coevolution()
        .predator();
  };
  for (const char* section : {"{<<: *both, episodes: 5}", "{episodes: 5, <<: *both}",
                              "{<<: [{episodes: 5}, *both]}", "{<<: {<<: *both, episodes: 5}}"}) {
    EXPECT_EQ(predator(section).population(), 7) << section;
    EXPECT_EQ(predator(section).episodes(), 5) << section;
  }
  EXPECT_THAT(ParseConfig("alphazero: {game: go, <<: 3}"), IsRefused("<< must be given a section"));
}

TEST(Config, AQuoteThatIsNeverClosedIsRefused) {
  for (const char* value :
       {"\"go\n", "'go\n", "\"go\n  generations: 3\n", "'go''\n", "\"go\\\"\n"}) {
    EXPECT_THAT(ParseConfig(std::string("alphazero:\n  game: ") + value),
                IsRefused("mine.yaml:2: a quote is never closed"))
        << value;
  }
}

TEST(Config, IsPrintedSoThatYaml11ReadsNumbersAndTextsAsSuch) {
  EXPECT_THAT(Resolved(kClean, {"alphazero.training.learning_rate=0.00003"}),
              HasSubstr("learning_rate: 3.0e-05\n"));
  EXPECT_THAT(Resolved("temporal: {game: matrix, reward: payoff, matrix: {actions: [y, n], "
                       "row_payoffs: [[1e-7, 0], [1.5e-7, 1]]}}"),
              AllOf(HasSubstr("[[1.0e-07, 0], [1.5e-07, 1]]"), HasSubstr(R"(["y", "n"])")));
}

TEST(Config, APayoffTableTakesFractionsAndAnyLabelAndNamesABadCell) {
  const auto table = [](const std::string& keys) {
    return ParseConfig("temporal: {game: matrix, reward: payoff, matrix: {" + keys + "}}");
  };
  const v1::MatrixConfig matrix = table("actions: [C, 1], row_payoffs: [[1/3, -1/2], [\u22122, 0]]")
                                      .value()
                                      .temporal()
                                      .matrix();
  EXPECT_THAT(matrix.row_payoffs(0).values(), ElementsAre(1.0 / 3, -0.5));
  EXPECT_THAT(matrix.row_payoffs(1).values(), ElementsAre(-2, 0));
  for (const std::string bad : {"1/0", "x", "1/2/3"}) {
    EXPECT_THAT(table("actions: [C, D], row_payoffs: [[0, 0], [" + bad + ", 0]]"),
                IsRefused("\"" + bad + "\" in row 2, column 1"));
  }
  EXPECT_THAT(table("actions: [C, D], row_payoffs: [[0, 0], [0]]"),
              IsRefused("row 2 of row_payoffs"));
}

TEST(Config, AGameThatCannotBeUsedGetsItsRealCause) {
  EXPECT_THAT(ParseConfig("alphazero: {game: harvest}"), IsRefused("in the section temporal"));
  EXPECT_THAT(ParseConfig("temporal: {game: go(size=5)}"), IsRefused("in the section alphazero"));
  for (const char* config : {"alphazero: {game: backgammon}", "temporal: {game: backgammon}"}) {
    EXPECT_THAT(Resolved(config), AllOf(HasSubstr("--plugin-dir"), Not(HasSubstr("did you mean"))));
  }
}

TEST(Config, WhatOnlyANewRunIsRefusedForDoesNotStopAStoredOne) {
  for (const auto& [preset, change, fault] : std::vector<std::array<std::string, 3>>{
           {"smoke/coevolution", "coevolution.world.size=14", "too small to lay out"},
           {"smoke/stag_hunt", "temporal.objectives=[stag_0 -> stag_1 -> mismatch, default]",
            "add brackets"},
           {"smoke/stag_hunt", "temporal={rollout_steps: 1e5, ippo: {epochs: 1000}}",
            "would hold a learner"}}) {
    ConfigBuilder builder(ShippedConfig(preset));
    builder.Override(change);
    EXPECT_THAT(AllMethods().Resolve(builder), IsRefused(fault));
    const v1::Config stored = builder.Written().value();
    EXPECT_OK(AllMethods().Resolve(builder, &stored));
  }
}

}  // namespace
}  // namespace agon

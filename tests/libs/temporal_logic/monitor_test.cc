#include <set>

#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/random.h"
#include "temporal_logic/objective.h"
#include "tests/support/matchers.h"
#include "tests/support/python.h"

namespace agon {
namespace {

const std::vector<std::string>& Atoms() {
  static const std::vector<std::string> kAtoms = {"c", "a", "b", "d", "e", "f",
                                                  "g", "h", "i", "j", "k", "goal_1"};
  return kAtoms;
}

absl::StatusOr<Objective> Parse(std::string_view text) { return ParseObjective(text, Atoms()); }
std::string HashOf(std::string_view text) { return Parse(text).value().monitor.Hash(); }

using Trace = std::vector<std::set<std::string>>;

// A formula that is evaluated from the definitions, without the parser.
struct Tree {
  std::string op;
  std::vector<Tree> operands;

  static Tree Random(int depth, Rng& rng) {
    const std::vector<std::vector<std::string>> by_arity = {
        {"a", "b", "c", "a", "b", "c", "true", "false"},
        {"!", "X", "WX", "F", "G"},
        {"&", "|", "->", "<->", "U", "R"}};
    const size_t arity = depth == 0 ? 0 : std::min<size_t>(2, (rng.Below(6) + 1) / 2);
    Tree tree{by_arity[arity][rng.Below(by_arity[arity].size())]};
    while (tree.operands.size() < arity) tree.operands.push_back(Random(depth - 1, rng));
    return tree;
  }

  std::string Text() const {
    if (operands.empty()) return op;
    if (operands.size() == 1) return absl::StrCat(op, " ", operands[0].Text());
    return absl::StrCat("(", operands[0].Text(), " ", op, " ", operands[1].Text(), ")");
  }

  bool Holds(std::span<const Trace::value_type> trace) const {
    if (operands.empty()) return op == "true" || (!trace.empty() && trace[0].contains(op));
    const auto first = [&](size_t i) { return operands[0].Holds(trace.subspan(i)); };
    const auto last = [&](size_t i) { return operands.back().Holds(trace.subspan(i)); };
    if (op == "!") return !first(0);
    if (op == "&") return first(0) && last(0);
    if (op == "|") return first(0) || last(0);
    if (op == "->") return !first(0) || last(0);
    if (op == "<->") return first(0) == last(0);
    if (op == "X" || op == "WX") return trace.size() > 1 ? first(1) : op == "WX";
    // G and R are F and U with everything negated.
    const bool plain = op == "F" || op == "U";
    for (size_t i = 0; i < trace.size(); ++i) {
      if (last(i) == plain) return plain;
      if (operands.size() == 2 && first(i) != plain) break;
    }
    return !plain;
  }
};

bool Accepts(const Monitor& monitor, const Trace& trace) {
  int state = 0;
  for (const std::set<std::string>& label : trace) {
    uint32_t letter = 0;
    for (size_t i = 0; i < monitor.atoms().size(); ++i)
      letter |= label.count(monitor.atoms()[i]) << i;
    state = monitor.Next(state, letter);
  }
  return monitor.Accepts(state);
}

Trace RandomTrace(Rng& rng) {
  Trace trace(rng.Below(7));
  for (std::set<std::string>& label : trace) {
    for (const char* atom : {"a", "b", "c"}) {
      if (rng.Below(2) == 0) label.insert(atom);
    }
  }
  return trace;
}

TEST(Monitor, AgreesWithTheDefinitionsOnRandomFormulasAndTraces) {
  Rng rng(1);
  std::array<int, 2> verdicts{};
  for (int i = 0; i < 1500; ++i) {
    const Tree tree = Tree::Random(4, rng);
    const Monitor monitor = Parse(tree.Text()).value().monitor;
    for (int j = 0; j < 20; ++j) {
      const Trace trace = RandomTrace(rng);
      const bool holds = tree.Holds(trace);
      ASSERT_EQ(Accepts(monitor, trace), holds) << tree.Text() << testing::PrintToString(trace);
      ++verdicts[holds ? 1 : 0];
    }
  }
  EXPECT_THAT(verdicts, Each(testing::Gt(10'000)));
}

TEST(Monitor, IsMinimalSoEquivalentFormulasHaveOneTable) {
  Rng rng(2);
  for (int i = 0; i < 200; ++i) {
    const std::string p = Tree::Random(2, rng).Text();
    const std::string q = Tree::Random(2, rng).Text();
    EXPECT_EQ(HashOf(absl::StrCat("F ", p, " | F ", q)),
              HashOf(absl::StrCat("F F(", q, "|", p, ")")));
    EXPECT_EQ(HashOf(absl::StrCat(p, " U ", q)), HashOf(absl::StrCat(p, " U (", p, " U ", q, ")")));
  }
  EXPECT_NE(HashOf("X a"), HashOf("WX a"));
  EXPECT_NE(HashOf("F a"), HashOf("F b"));
}

TEST(Monitor, HasTheKnownSizes) {
  for (const auto& [text, states] : std::map<std::string, int>{{"true", 1},
                                                               {"G !a", 2},
                                                               {"F a & G !b", 3},
                                                               {"!a U b", 3},
                                                               {"F (a & X (a & G !b))", 3},
                                                               {"F (a & X b) & G !c", 4},
                                                               {"F a & F b & G !c", 5},
                                                               {"F (a & X X X X X X X b)", 129}}) {
    EXPECT_EQ(Parse(text).value().monitor.states(), states) << text;
  }
}

TEST(Monitor, NumbersItsStatesBreadthFirstOverSortedAtoms) {
  const Monitor monitor = Parse("F c & F a").value().monitor;
  EXPECT_THAT(monitor.atoms(), ElementsAre("a", "c"));
  for (uint32_t letter = 0; letter < 4; ++letter) EXPECT_EQ(monitor.Next(0, letter), letter);
  EXPECT_TRUE(monitor.Accepts(3));
}

TEST(Formula, BindsAndAssociatesAsDocumented) {
  for (const auto& [bare, right, wrong] :
       std::vector<std::array<std::string, 3>>{{"a <-> b -> c", "a <-> (b -> c)", "(a <-> b) -> c"},
                                               {"a -> b -> c", "a -> (b -> c)", "(a -> b) -> c"},
                                               {"a | b -> c", "(a | b) -> c", "a | (b -> c)"},
                                               {"a | b & c", "a | (b & c)", "(a | b) & c"},
                                               {"a & b U c", "a & (b U c)", "(a & b) U c"},
                                               {"a U b U c", "a U (b U c)", "(a U b) U c"},
                                               {"a R b U c", "(a R b) U c", "a R (b U c)"},
                                               {"a R b R c", "a R (b R c)", "(a R b) R c"},
                                               {"!aUb", "(!a) U b", "!(a U b)"},
                                               {"Ga Rb", "(G a) R b", "G (a R b)"}}) {
    EXPECT_EQ(HashOf(bare), HashOf(right)) << bare;
    EXPECT_NE(HashOf(bare), HashOf(wrong)) << bare;
  }
}

TEST(Formula, WhereOtherToolsDisagreeBothReadingsAreShown) {
  for (const auto& [text, readings] : std::map<std::string, std::string>{
           {"a R b U c", "(a R b) U c  or  a R (b U c)"},
           {"G (a -> b -> c)", "(a -> b) -> c  or  a -> (b -> c)"},
           {"a -> b <-> c", "(a -> b) <-> c  or  a -> (b <-> c)"},
           {"a <-> b <-> c", "(a <-> b) <-> c  or  (a <-> b) & (b <-> c)"}}) {
    EXPECT_THAT(Parse(text).value().ambiguity, HasSubstr(readings));
  }
  for (const char* clear : {"a U b U c", "a U b R c", "(a R b) U c", "a & b | c -> d"}) {
    EXPECT_EQ(Parse(clear).value().ambiguity, "") << clear;
  }
}

TEST(Formula, TakesOtherToolsSpellings) {
  for (const auto& [theirs, ours] :
       std::map<std::string, std::string>{{"<>(a && ~b) || []c", "F (a & !b) | G c"},
                                          {"a => b", "a -> b"},
                                          {"a <=> True", "a <-> true"},
                                          {"a W b", "(a U b) | G a"},
                                          {"a M b", "b U (a & b)"},
                                          {"X[!] a", "X a"},
                                          {"F (last & a)", "F (WX false & a)"},
                                          {"F[1,2] a", "X a | X X a"},
                                          {"G[0..1] a", "a & WX a"}}) {
    EXPECT_EQ(HashOf(theirs), HashOf(ours)) << theirs;
  }
  EXPECT_OK(Parse("G (a -> F[0,10] b)"));
}

TEST(Formula, AgreesWithSpotAndLtlf2dfaOrAsksForBrackets) {
  const Words script = PythonCommand("tests/libs/temporal_logic/outside_verdicts.py");
  if (script.empty()) GTEST_SKIP() << kNeedsPython;
  const Ended ended = RunProgram(script + Words{"--seed=1", "--formulas=3000"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  std::map<std::string, int> counts;
  for (const Json& example : Json::parse(ended.out)) {
    const std::string text = example["formula"];
    const absl::StatusOr<Objective> objective = Parse(text);
    ASSERT_OK(objective) << text;
    if (!objective->ambiguity.empty()) {
      ++counts["bracketed"];
      continue;
    }
    for (const auto& [tool, verdicts] : example["verdicts"].items()) {
      ++counts[tool];
      for (size_t i = 0; i < verdicts.size(); ++i) {
        ASSERT_EQ(Accepts(objective->monitor, example["traces"][i].get<Trace>()),
                  verdicts[i].get<bool>())
            << tool << ": " << text << " on " << example["traces"][i];
      }
    }
  }
  for (const auto& [name, count] : counts) RecordProperty(name, count);
  EXPECT_GE(counts["spot"], 2000);
  EXPECT_GE(counts["ltlf2dfa"], 1000);
}

TEST(Formula, AFaultGetsItsColumnAndCause) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "column 1: expected an atom"},
           {"F gaol_1", R"(column 3: unknown atom "gaol_1"; did you mean "goal_1"?)"},
           {"a & | b", "column 5: expected an atom"},
           {"a b", "column 3: expected an operator or the end, but found \"b\""},
           {" G (a | b", "column 10: expected an operator or \")\" for the \"(\" in column 4"},
           {"Y a", "column 1: unknown atom"},
           {"P = 1 [a]", "column 3: expected one of >= > <= <"},
           {"P >= 1.5 [a]", "column 6: expected a probability"},
           {"P >= nan [a]", "column 6: expected a probability"},
           {"P >= 0.5 [a", "column 12: expected \"]\""},
           {"P >= 0.5 [F P > 0 [a]]", "column 13: unknown atom"}}) {
    EXPECT_THAT(Parse(text), IsRefused(message)) << text;
  }
}

TEST(Formula, OnePastALimitIsRefused) {
  EXPECT_OK(Parse("(" + std::string(kMaxFormulaLength - 3, ' ') + "a)"));
  EXPECT_THAT(Parse("(" + std::string(kMaxFormulaLength - 2, ' ') + "a)"),
              IsRefused("at most 1000"));
  EXPECT_OK(Parse("G (a|b|c|d|e|f|g|h|i|j)"));
  EXPECT_THAT(Parse("G (a|b|c|d|e|f|g|h|i|j|k)"),
              IsRefused("column 24: a formula may use at most 10"));
  EXPECT_THAT(Parse(std::string(900, '(')), IsRefused("nested more than 100 deep"));
  EXPECT_EQ(Parse("Fa & Fb & Fc & Fd & Fe & Ff & Fg & Fh").value().monitor.states(), 256);
  EXPECT_THAT(Parse("Fa & Fb & Fc & Fd & Fe & Ff & Fg & Fh & G !i"), IsRefused("256 states"));
  EXPECT_THAT(Parse("F (a & " + std::string(60, 'X') + "b)"), IsRefused("too complex"));
  std::vector<std::string> parities;
  for (int i = 1; i < 30; ++i) parities.push_back(std::string(i, 'X') + "a");
  EXPECT_THAT(Parse(absl::StrJoin(parities, " <-> ")), IsRefused("too complex"));
}

TEST(Formula, RandomTextIsRefusedWithAColumnOrReadBackUnchanged) {
  const std::vector<std::string> pieces = {"a", "b", "(", ")", "!", "&", "|", "U",      "X",   "W",
                                           "G", "-", ">", "<", " ", "[", "]", "P>=.5[", "\xff"};
  Rng rng(3);
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text;
    for (size_t n = rng.Below(7); n > 0; --n) text += pieces[rng.Below(pieces.size())];
    const absl::StatusOr<Objective> objective = Parse(text);
    if (objective.ok()) {
      ASSERT_EQ(HashOf(objective->ToString()), objective->monitor.Hash()) << text;
      ++accepted;
    } else {
      ASSERT_THAT(objective, IsRefused("column ")) << text;
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(Objective, AStrictBoundNeedsAPositiveMargin) {
  EXPECT_EQ(Parse("F a").value().ToString(), "P >= 0.5 [F a]");
  const auto passes = [](std::string_view bound, double low, double high) {
    const Bound parsed = Parse(absl::StrCat("P", bound, "[a]")).value().bound;
    return parsed.Passes(parsed.Margin(low, high));
  };
  EXPECT_TRUE(passes(">=0.25", 0.25, 1));
  EXPECT_FALSE(passes(">0.25", 0.25, 1));
  EXPECT_TRUE(passes(">0.25", 0.26, 1));
  EXPECT_TRUE(passes("<=0.75", 0, 0.75));
  EXPECT_FALSE(passes("<0.75", 0, 0.75));
  EXPECT_FALSE(passes("<=0.75", 0, 0.76));
}

}  // namespace
}  // namespace agon

#include "temporal_logic/formula.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/text.h"
#include "temporal_logic/scanner.h"

namespace agon {
namespace {

using Op = Formula::Op;

constexpr int kMaxDepth = 100;
// With bounded operators written out.
constexpr size_t kMaxNodes = 2000;

// One of a chain of operands that operators of one level join.
struct Operand {
  Infix before = Infix::kAnd;  // Means nothing for the first.
  int node = 0;
  std::string_view text;
};
using Chain = std::span<const Operand>;

// The index of the operand that follows the operator which is applied last.
size_t RootOf(Chain chain) {
  const Chain joined = chain.subspan(1);
  const auto count = [&](Infix op) { return std::ranges::count(joined, op, &Operand::before); };
  const auto first = [&](Infix op) {
    return 1 + (std::ranges::find(joined, op, &Operand::before) - joined.begin());
  };
  if (count(Infix::kIff) > 0) return first(Infix::kIff);
  const bool has_until = count(Infix::kUntil) > 0;
  if (has_until && count(Infix::kUntil) + count(Infix::kRelease) == std::ssize(joined)) {
    return first(Infix::kUntil);
  }
  return 1;
}

// The text from the start of `first` to the end of `last`.
std::string_view Span(const Operand& first, const Operand& last) {
  return {first.text.begin(), last.text.end()};
}

// The operator between two operands, with its spaces.
std::string_view Between(const Operand& left, const Operand& right) {
  return {left.text.end(), right.text.begin()};
}

// The two readings of the first pair of operators that Spot and ltlf2dfa group differently; empty
// if there is none. ltlf2dfa binds R tighter than U and -> tighter than <->, groups -> to the left,
// and takes a chain of <-> to say that all are equal. Spot groups each of these to the right.
std::string TwoReadings(Chain chain) {
  for (size_t middle = 1; middle + 1 < chain.size(); ++middle) {
    const Infix left = chain[middle].before;
    const Infix right = chain[middle + 1].before;
    const bool both_iff = left == Infix::kIff && right == Infix::kIff;
    if (!both_iff && left != Infix::kImplies &&
        (left != Infix::kRelease || right != Infix::kUntil)) {
      continue;
    }
    size_t start = middle - 1;
    while (start > 0 && chain[start].before == left) --start;
    const Operand& b = chain[middle];
    const Operand& c = chain[middle + 1];
    const std::string_view with_left = Span(chain[start], b);
    const std::string other =
        both_iff ? absl::StrFormat("(%s) & (%s)", with_left, Span(b, c))
                 : absl::StrFormat("%s%s(%s)", Span(chain[start], chain[middle - 1]),
                                   Between(chain[middle - 1], b), Span(b, c));
    return absl::StrFormat("(%s)%s%s  or  %s", with_left, Between(b, c), c.text, other);
  }
  return "";
}

bool IsLowerCaseLetter(char c) {
  return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
}

class Parser {
 public:
  Parser(std::string_view text, std::span<const std::string> known, size_t first_column)
      : scanner_(text, first_column), known_(known) {}

  absl::StatusOr<Formula> Parse() && {
    AGON_RETURN_IF_ERROR(Binary(0, 0).status());
    if (!scanner_.Rest().empty()) return scanner_.Unexpected("an operator or the end");
    formula_.atoms.assign(used_.begin(), used_.end());
    for (Formula::Node& node : formula_.nodes) {
      if (node.op != Op::kAtom) continue;
      node.left = static_cast<int>(std::distance(used_.begin(), used_.find(known_[node.left])));
    }
    return std::move(formula_);
  }

 private:
  absl::StatusOr<int> Binary(int level, int depth) {
    if (level == kInfixLevels) return Unary(depth);
    const size_t column = scanner_.column();
    std::vector<Operand> chain;
    for (std::optional<Infix> op = Infix::kAnd; op; op = scanner_.TakeInfix(level)) {
      const std::string_view from = scanner_.Rest();
      AGON_ASSIGN_OR_RETURN(const int node, Binary(level + 1, depth));
      const std::string_view text = from.substr(0, from.size() - scanner_.Rest().size());
      chain.push_back({*op, node, absl::StripTrailingAsciiWhitespace(text)});
    }
    if (const std::string readings = TwoReadings(chain);
        !readings.empty() && formula_.ambiguity.empty()) {
      formula_.ambiguity = absl::StrCat("column ", column, ": tools differ on how this groups, so ",
                                        "add brackets: ", readings);
    }
    return Group(chain);
  }

  int Group(Chain chain) {
    if (chain.size() == 1) return chain[0].node;
    const size_t root = RootOf(chain);
    const int left = Group(chain.first(root));
    const int right = Group(chain.subspan(root));
    switch (chain[root].before) {
      case Infix::kIff:
        return Add({Op::kIff, left, right});
      case Infix::kImplies:
        return Add({Op::kImplies, left, right});
      case Infix::kOr:
        return Add({Op::kOr, left, right});
      case Infix::kXor:
        return Add({Op::kNot, Add({Op::kIff, left, right})});
      case Infix::kAnd:
        return Add({Op::kAnd, left, right});
      case Infix::kUntil:
        return Add({Op::kUntil, left, right});
      case Infix::kRelease:
        return Add({Op::kRelease, left, right});
      case Infix::kWeakUntil:
        return Add({Op::kRelease, right, Add({Op::kOr, left, right})});
      case Infix::kStrongRelease:
        break;
    }
    return Add({Op::kUntil, right, Add({Op::kAnd, left, right})});
  }

  absl::StatusOr<int> Unary(int depth) {
    if (depth > kMaxDepth) {
      return scanner_.Fault(absl::StrCat("nested more than ", kMaxDepth, " deep"));
    }
    // A whole word comes first, since one such as Fight_0 or False begins like an operator.
    const std::string_view word = scanner_.Word();
    if (std::ranges::count(known_, word) > 0) return Atom(word, word.size());
    if (const std::optional<int> constant = Constant(word)) return *constant;
    if (const std::optional<Prefix> prefix = scanner_.TakePrefix()) return Prefixed(*prefix, depth);
    if (!scanner_.Take("(")) return OtherAtom();
    const size_t opened = scanner_.column() - 1;
    AGON_ASSIGN_OR_RETURN(const int inner, Binary(0, depth + 1));
    if (scanner_.Take(")")) return inner;
    return scanner_.Unexpected(
        absl::StrCat("an operator or \")\" for the \"(\" in column ", opened));
  }

  absl::StatusOr<int> Prefixed(Prefix prefix, int depth) {
    const bool range = prefix == Prefix::kEventually || prefix == Prefix::kAlways;
    std::optional<Steps> steps;
    if (prefix != Prefix::kNot) {
      AGON_ASSIGN_OR_RETURN(steps, scanner_.TakeSteps(range));
    }
    AGON_ASSIGN_OR_RETURN(const int operand, Unary(depth + 1));
    if (prefix == Prefix::kNot) return Add({Op::kNot, operand});
    const Steps unbounded = range ? Steps{.first = 0, .last = std::nullopt} : Steps();
    const int node = Bounded(prefix, steps.value_or(unbounded), operand);
    if (formula_.nodes.size() <= kMaxNodes) return node;
    return scanner_.Fault("the formula is too long, with its bounded operators written out");
  }

  // F[1,3] a is X (a | X (a | X a)), and G[1,3] a is WX (a & WX (a & WX a)).
  int Bounded(Prefix prefix, const Steps& steps, int operand) {
    const bool always = prefix == Prefix::kAlways;
    const bool weak = (always || prefix == Prefix::kWeakNext) && !steps.must_exist;
    const Op next = weak ? Op::kWeakNext : Op::kNext;
    int node = steps.last ? operand : Add({always ? Op::kAlways : Op::kEventually, operand});
    for (int step = steps.first; step < steps.last.value_or(0); ++step) {
      node = Add({always ? Op::kAnd : Op::kOr, operand, Add({next, node})});
    }
    for (int step = 0; step < steps.first; ++step) node = Add({next, node});
    return node;
  }

  // Takes `word`, if it is a constant.
  std::optional<int> Constant(std::string_view word) {
    const std::string lower = absl::AsciiStrToLower(word);
    const bool is_true = lower == "true" || lower == "1";
    if (!is_true && lower != "false" && lower != "0" && lower != "last") return std::nullopt;
    scanner_.Skip(word.size());
    const int node = Add({is_true ? Op::kTrue : Op::kFalse});
    return lower == "last" ? Add({Op::kWeakNext, node}) : node;
  }

  // One in quotes, or one that an operator follows without a space, as in aUb.
  absl::StatusOr<int> OtherAtom() {
    const std::string_view rest = scanner_.Rest();
    if (const size_t close = rest.find('"', 1);
        rest.starts_with('"') && close != std::string_view::npos) {
      return Atom(rest.substr(1, close - 1), close + 1);
    }
    const std::string_view word = scanner_.Word();
    if (word.empty()) return scanner_.Unexpected("an atom, \"(\" or one of ! X WX F G");
    const std::string_view name(word.begin(), std::ranges::find_if_not(word, IsLowerCaseLetter));
    if (std::ranges::count(known_, name) > 0) return Atom(name, name.size());
    if (const std::optional<int> constant = Constant(name)) return *constant;
    return Atom(word, word.size());
  }

  // Takes the `length` characters that spell `name`.
  absl::StatusOr<int> Atom(std::string_view name, size_t length) {
    const auto found = std::ranges::find(known_, name);
    if (found == known_.end()) {
      return scanner_.Fault(
          absl::StrCat("unknown atom ", Quote(name), DidYouMean(name, known_, "atoms")));
    }
    used_.insert(*found);
    if (used_.size() > kMaxFormulaAtoms) {
      return scanner_.Fault(absl::StrCat("a formula may use at most ", kMaxFormulaAtoms, " atoms"));
    }
    scanner_.Skip(length);
    return Add({Op::kAtom, static_cast<int>(found - known_.begin())});
  }

  int Add(const Formula::Node& node) {
    formula_.nodes.push_back(node);
    return static_cast<int>(formula_.nodes.size()) - 1;
  }

  Scanner scanner_;
  const std::span<const std::string> known_;
  std::set<std::string> used_;
  Formula formula_;
};

}  // namespace

absl::StatusOr<Formula> ParseFormula(std::string_view text, std::span<const std::string> atoms,
                                     size_t first_column) {
  if (text.size() > kMaxFormulaLength) {
    return absl::InvalidArgumentError(absl::StrCat("column ", first_column + kMaxFormulaLength,
                                                   ": a formula may have at most ",
                                                   kMaxFormulaLength, " characters"));
  }
  return Parser(text, atoms, first_column).Parse();
}

}  // namespace agon

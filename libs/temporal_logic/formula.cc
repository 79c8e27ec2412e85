#include "temporal_logic/formula.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/text.h"

namespace agon {
namespace {

using Op = Formula::Op;

constexpr int kMaxDepth = 100;

struct Operator {
  std::string_view symbol;
  Op op;
  bool rightwards = false;
};

// Loosest first.
constexpr std::array kBinary = {Operator{"<->", Op::kIff},       Operator{"->", Op::kImplies, true},
                                Operator{"|", Op::kOr},          Operator{"&", Op::kAnd},
                                Operator{"U", Op::kUntil, true}, Operator{"R", Op::kRelease, true}};
constexpr std::array kUnary = {Operator{"!", Op::kNot}, Operator{"X", Op::kNext},
                               Operator{"WX", Op::kWeakNext}, Operator{"F", Op::kEventually},
                               Operator{"G", Op::kAlways}};

bool IsNameLetter(char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_'; }

class Parser {
 public:
  Parser(std::string_view text, std::span<const std::string> known, size_t first_column)
      : text_(text), known_(known), first_column_(first_column) {}

  absl::StatusOr<Formula> Parse() && {
    AGON_RETURN_IF_ERROR(Binary(0, 0).status());
    if (!Rest().empty()) return Unexpected("an operator or the end");
    formula_.atoms.assign(used_.begin(), used_.end());
    for (Formula::Node& node : formula_.nodes) {
      if (node.op != Op::kAtom) continue;
      node.left = static_cast<int>(std::distance(used_.begin(), used_.find(known_[node.left])));
    }
    return std::move(formula_);
  }

 private:
  absl::StatusOr<int> Binary(size_t level, int depth) {
    if (level == kBinary.size()) return Unary(depth);
    const Operator& binary = kBinary[level];
    AGON_ASSIGN_OR_RETURN(int left, Binary(level + 1, depth));
    while (Take(binary.symbol)) {
      AGON_ASSIGN_OR_RETURN(
          const int right, binary.rightwards ? Binary(level, depth + 1) : Binary(level + 1, depth));
      left = Add({binary.op, left, right});
    }
    return left;
  }

  absl::StatusOr<int> Unary(int depth) {
    if (depth > kMaxDepth) return Fault(absl::StrCat("nested more than ", kMaxDepth, " deep"));
    for (const Operator& unary : kUnary) {
      if (!Take(unary.symbol)) continue;
      AGON_ASSIGN_OR_RETURN(const int operand, Unary(depth + 1));
      return Add({unary.op, operand});
    }
    if (!Take("(")) return Atom();
    const size_t opened = first_column_ + position_ - 1;
    AGON_ASSIGN_OR_RETURN(const int inner, Binary(0, depth + 1));
    if (Take(")")) return inner;
    return Unexpected(absl::StrCat("an operator or \")\" for the \"(\" in column ", opened));
  }

  absl::StatusOr<int> Atom() {
    const std::string_view rest = Rest();
    if (rest.empty() || !absl::ascii_islower(rest[0])) {
      return Unexpected("an atom, \"(\" or one of ! X WX F G");
    }
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, IsNameLetter));
    Formula::Node node{name == "true" ? Op::kTrue : Op::kFalse};
    if (name != "true" && name != "false") {
      const auto found = std::ranges::find(known_, name);
      if (found == known_.end()) {
        return Fault(absl::StrCat("unknown atom ", Quote(name), DidYouMean(name, known_),
                                  " The atoms are: ", absl::StrJoin(known_, ", ")));
      }
      used_.insert(name);
      if (used_.size() > kMaxFormulaAtoms) {
        return Fault(absl::StrCat("a formula may use at most ", kMaxFormulaAtoms, " atoms"));
      }
      node = {Op::kAtom, static_cast<int>(found - known_.begin())};
    }
    position_ += name.size();
    return Add(node);
  }

  // Skips spaces.
  std::string_view Rest() {
    while (position_ < text_.size() && absl::ascii_isspace(text_[position_])) ++position_;
    return text_.substr(position_);
  }

  bool Take(std::string_view symbol) {
    if (!Rest().starts_with(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  int Add(const Formula::Node& node) {
    formula_.nodes.push_back(node);
    return static_cast<int>(formula_.nodes.size()) - 1;
  }

  absl::Status Fault(std::string_view cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat("column ", first_column_ + position_, ": ", cause));
  }

  absl::Status Unexpected(std::string_view wanted) {
    const std::string_view rest = Rest();
    return Fault(absl::StrCat("expected ", wanted, ", but found ",
                              rest.empty() ? "the end" : Quote(rest.substr(0, rest.find(' ')))));
  }

  const std::string_view text_;
  const std::span<const std::string> known_;
  const size_t first_column_;
  size_t position_ = 0;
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

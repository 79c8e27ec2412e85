#include "temporal_logic/scanner.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/text.h"

namespace agon {
namespace {

// A monitor needs a state for each step that it counts.
constexpr int kMaxSteps = 250;

template <typename Operator>
struct Spellings {
  Operator op;
  // Separated by spaces. One that begins with another comes before it.
  std::string_view symbols;
  int level = 0;
};

constexpr auto kPrefixes = std::to_array<Spellings<Prefix>>({
    {Prefix::kNot, "! ~ ¬"},
    {Prefix::kNext, "X ○"},
    {Prefix::kWeakNext, "WX"},
    {Prefix::kEventually, "F <> ◇ ◊"},
    {Prefix::kAlways, "G [] □"},
});

constexpr auto kInfixes = std::to_array<Spellings<Infix>>({
    {Infix::kIff, "<-> <=> <--> ↔ ⇔", 0},
    {Infix::kImplies, "-> => --> → ⇒", 0},
    {Infix::kOr, "|| | \\/ + ∨", 1},
    {Infix::kXor, "xor ^ ⊕", 2},
    {Infix::kAnd, "&& & /\\ * ∧", 3},
    {Infix::kUntil, "U", 4},
    {Infix::kRelease, "R V", 4},
    {Infix::kWeakUntil, "W", 4},
    {Infix::kStrongRelease, "M", 4},
});

template <typename Operator, size_t kCount>
std::optional<Operator> TakeOperator(Scanner& scanner,
                                     const std::array<Spellings<Operator>, kCount>& operators,
                                     int level) {
  for (const Spellings<Operator>& spellings : operators) {
    if (spellings.level != level) continue;
    for (const std::string_view symbol : absl::StrSplit(spellings.symbols, ' ')) {
      if (scanner.Take(symbol)) return spellings.op;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view Scanner::Rest() {
  while (position_ < text_.size() && absl::ascii_isspace(text_[position_])) ++position_;
  return text_.substr(position_);
}

std::string_view Scanner::Word() {
  const std::string_view rest = Rest();
  return {rest.begin(), std::ranges::find_if_not(
                            rest, [](char c) { return absl::ascii_isalnum(c) || c == '_'; })};
}

bool Scanner::Take(std::string_view symbol) {
  if (!Rest().starts_with(symbol)) return false;
  Skip(symbol.size());
  return true;
}

std::optional<Prefix> Scanner::TakePrefix() { return TakeOperator(*this, kPrefixes, 0); }

std::optional<Infix> Scanner::TakeInfix(int level) { return TakeOperator(*this, kInfixes, level); }

absl::StatusOr<std::optional<Steps>> Scanner::TakeSteps(bool range) {
  if (Rest().starts_with("[]") || !Take("[")) return std::nullopt;
  AGON_ASSIGN_OR_RETURN(const std::optional<int> first, TakeNumber());
  Steps steps{.first = first.value_or(1), .last = first.value_or(1)};
  if (range) {
    if (!first || !(Take(",") || Take(":") || Take("..") || Take("to"))) {
      return Unexpected("a first and a last step, as in F[0,10]");
    }
    AGON_ASSIGN_OR_RETURN(steps.last, TakeNumber());
    if (steps.last && *steps.last < steps.first) return Fault("the last step is before the first");
  }
  steps.must_exist = Take("!");
  if (!Take("]")) return Unexpected("\"]\"");
  return steps;
}

absl::Status Scanner::Fault(std::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat("column ", column(), ": ", cause));
}

absl::Status Scanner::Unexpected(std::string_view wanted) {
  const std::string_view rest = Rest();
  return Fault(absl::StrCat("expected ", wanted, ", but found ",
                            rest.empty() ? "the end" : Quote(rest.substr(0, rest.find(' ')))));
}

absl::StatusOr<std::optional<int>> Scanner::TakeNumber() {
  const std::string_view rest = Rest();
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isdigit));
  if (digits.empty()) return std::nullopt;
  int number = 0;
  if (!absl::SimpleAtoi(digits, &number) || number > kMaxSteps) {
    return Fault(absl::StrCat("a bound may be at most ", kMaxSteps));
  }
  Skip(digits.size());
  return number;
}

}  // namespace agon

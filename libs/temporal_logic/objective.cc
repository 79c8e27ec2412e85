#include "temporal_logic/objective.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "fmt/format.h"
#include "temporal_logic/scanner.h"

namespace agon {
namespace {

// `part` lies within `text`.
size_t ColumnOf(std::string_view part, std::string_view text) {
  return part.data() - text.data() + 1;
}

// Reads what follows the P, and leaves the formula in `rest`.
absl::StatusOr<Bound> ParseBound(std::string_view text, std::string_view& rest) {
  const auto expected = [&](std::string_view wanted) {
    return absl::InvalidArgumentError(absl::StrCat("column ", ColumnOf(rest, text), ": expected ",
                                                   wanted, ", as in P >= 0.9 [F goal]"));
  };
  Bound bound;
  rest = absl::StripLeadingAsciiWhitespace(rest);
  bound.lower = absl::ConsumePrefix(&rest, ">");
  if (!bound.lower && !absl::ConsumePrefix(&rest, "<")) return expected("one of >= > <= <");
  bound.strict = !absl::ConsumePrefix(&rest, "=");
  rest = absl::StripLeadingAsciiWhitespace(rest);
  const size_t open = rest.find('[');
  const bool is_probability = absl::SimpleAtod(rest.substr(0, open), &bound.threshold) &&
                              bound.threshold >= 0 && bound.threshold <= 1;
  if (!is_probability || open == std::string_view::npos) {
    return expected("a probability from 0 to 1 and then \"[\"");
  }
  rest.remove_prefix(open + 1);
  if (absl::ConsumeSuffix(&rest, "]")) return bound;
  rest.remove_prefix(rest.size());
  return expected("\"]\" at the end");
}

}  // namespace

std::string Objective::ToString() const {
  return fmt::format("P {}{} {} [{}]", bound.lower ? ">" : "<", bound.strict ? "" : "=",
                     bound.threshold, formula);
}

absl::StatusOr<Objective> ParseObjective(std::string_view text,
                                         std::span<const std::string> atoms) {
  Objective objective;
  std::string_view rest = absl::StripAsciiWhitespace(text);
  // A bare formula may begin with an atom such as Paper_0.
  if (Scanner(rest, 1).Word() == "P") {
    rest.remove_prefix(1);
    AGON_ASSIGN_OR_RETURN(objective.bound, ParseBound(text, rest));
  }
  AGON_ASSIGN_OR_RETURN(const Formula formula, ParseFormula(rest, atoms, ColumnOf(rest, text)));
  AGON_ASSIGN_OR_RETURN(objective.monitor, Monitor::Compile(formula));
  objective.formula = absl::StripAsciiWhitespace(rest);
  objective.ambiguity = formula.ambiguity;
  return objective;
}

}  // namespace agon

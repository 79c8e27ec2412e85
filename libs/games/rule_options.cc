#include "games/rule_options.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace agon {

absl::StatusOr<RuleOptions> RuleOptions::Parse(std::string_view spec) {
  spec = absl::StripAsciiWhitespace(spec);
  const size_t open = spec.find('(');
  RuleOptions options;
  options.game_ = absl::StripAsciiWhitespace(spec.substr(0, open));
  if (open == std::string_view::npos) return options;

  absl::Status malformed = absl::InvalidArgumentError(
      absl::StrCat("cannot read ", Quote(spec), "; write name(option=value,option=value)"));
  std::string_view list = spec.substr(open + 1);
  if (!absl::ConsumeSuffix(&list, ")")) return malformed;
  for (const std::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::vector<std::string_view> sides = absl::StrSplit(item, '=');
    if (sides.size() != 2) return malformed;
    const std::string_view name = absl::StripAsciiWhitespace(sides[0]);
    if (!options.unread_.emplace(name, absl::StripAsciiWhitespace(sides[1])).second) {
      return absl::InvalidArgumentError(absl::StrCat("option ", Quote(name), " is given twice"));
    }
  }
  return options;
}

int RuleOptions::Integer(const std::string& name, int fallback, int min, int max) {
  return static_cast<int>(Multiple(name, fallback, min, max, 1, "a whole number"));
}

int RuleOptions::QuietInteger(const std::string& name, int fallback, int min, int max) {
  const int value = Integer(name, fallback, min, max);
  if (value == fallback) settings_.pop_back();
  return value;
}

float RuleOptions::Halves(const std::string& name, float fallback, int min, int max) {
  return static_cast<float>(Multiple(name, fallback, min, max, 0.5, "a multiple of 0.5"));
}

double RuleOptions::Multiple(const std::string& name, double fallback, int min, int max,
                             double step, std::string_view kind) {
  double value = fallback;
  if (const auto given = unread_.extract(name)) {
    if (!absl::SimpleAtod(given.mapped(), &value) || std::fmod(value, step) != 0 || value < min ||
        value > max) {
      error_.Update(absl::InvalidArgumentError(absl::StrCat(game_, "'s option ", name, " must be ",
                                                            kind, " from ", min, " to ", max,
                                                            ", not ", Quote(given.mapped()))));
      value = fallback;
    }
  }
  known_.push_back(name);
  settings_.push_back(absl::StrCat(name, "=", value == 0 ? 0 : value));
  return value;
}

std::string RuleOptions::Spec() const {
  return settings_.empty() ? game_ : absl::StrCat(game_, "(", absl::StrJoin(settings_, ","), ")");
}

absl::StatusOr<std::string> RuleOptions::Finish() const {
  AGON_RETURN_IF_ERROR(error_);
  if (!unread_.empty()) {
    const std::string& name = unread_.begin()->first;
    return absl::InvalidArgumentError(
        absl::StrCat(game_, " has no option ", Quote(name), DidYouMean(name, known_, "options")));
  }
  return Spec();
}

}  // namespace agon

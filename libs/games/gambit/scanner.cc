#include "games/gambit/scanner.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "base/text.h"

namespace agon::gambit {
namespace {

constexpr std::string_view kSpace = " \t\n\v\f,";
constexpr std::string_view kEndsOfWord = " \t\n\v\f,{}\"";
// Sums of such numbers still fit a float.
constexpr double kLargestNumber = 1e30;

absl::Status OnLine(int64_t line, std::string_view message) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", message));
}

}  // namespace

bool Scanner::TakeBrace(char brace) {
  if (!rest_.starts_with(brace)) return false;
  Take(1);
  return true;
}

absl::Status Scanner::Brace(char brace, std::string_view what) {
  return TakeBrace(brace) ? absl::OkStatus()
                          : Expected(absl::StrCat(std::string(1, brace), " ", what));
}

absl::StatusOr<std::string> Scanner::String(std::string_view what) {
  if (!at_string()) return Expected(absl::StrCat(what, " in straight double quotes"));
  std::string text;
  for (size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at] == '"') {
      Take(at + 1);
      return text;
    }
    if (rest_.substr(at, 2) == "\\\"" || rest_.substr(at, 2) == "\\\\") ++at;
    text += rest_[at];
  }
  return OnLine(line_, "a string begins here, and has no closing quote");
}

absl::StatusOr<std::string> Scanner::OptionalString() {
  if (!at_string()) return "";
  return String("");
}

absl::StatusOr<std::vector<std::string>> Scanner::Strings(std::string_view what) {
  AGON_RETURN_IF_ERROR(Brace('{', absl::StrCat("and then ", what)));
  std::vector<std::string> strings;
  do {
    AGON_ASSIGN_OR_RETURN(strings.emplace_back(), String(what));
  } while (!TakeBrace('}'));
  return strings;
}

absl::StatusOr<std::string_view> Scanner::Word(std::initializer_list<std::string_view> choices,
                                               std::string_view what) {
  const std::string_view word = NextWord();
  if (std::ranges::count(choices, word) == 0) return Expected(what);
  Take(word.size());
  return word;
}

absl::StatusOr<int64_t> Scanner::Integer(std::string_view what) {
  const std::string_view word = NextWord();
  int64_t value = 0;
  if (!absl::SimpleAtoi(word, &value) || value < 0) return Expected(what);
  Take(word.size());
  return value;
}

absl::StatusOr<double> Scanner::Number(std::string_view what) {
  const std::string_view word = NextWord();
  const size_t slash = word.find('/');
  double numerator = 0;
  double denominator = 1;
  if (!absl::SimpleAtod(word.substr(0, slash), &numerator) ||
      (slash != std::string_view::npos &&
       !absl::SimpleAtod(word.substr(slash + 1), &denominator))) {
    return Expected(what);
  }
  Take(word.size());
  const double value = numerator / denominator;
  if (std::isfinite(denominator) && std::abs(value) <= kLargestNumber) return value;
  return Fault(absl::StrCat(Quote(word), " is not a number from -1e30 to 1e30"));
}

absl::Status Scanner::Fault(std::string_view message) const { return OnLine(last_line_, message); }

absl::Status Scanner::Expected(std::string_view what) const {
  if (at_end()) return Fault(absl::StrCat("expected ", what, ", but the file ends"));
  const std::string found = at_string() ? "a string" : Quote(NextWord());
  return OnLine(line_, absl::StrCat("expected ", what, ", but found ", found));
}

// A brace or a quote is a word of its own.
std::string_view Scanner::NextWord() const {
  return rest_.substr(0, std::max<size_t>(1, rest_.find_first_of(kEndsOfWord)));
}

void Scanner::Take(size_t length) {
  last_line_ = line_;
  line_ += std::ranges::count(rest_.substr(0, length), '\n');
  rest_.remove_prefix(length);
  SkipSpace();
}

void Scanner::SkipSpace() {
  const std::string_view space = rest_.substr(0, rest_.find_first_not_of(kSpace));
  line_ += std::ranges::count(space, '\n');
  rest_.remove_prefix(space.size());
}

}  // namespace agon::gambit

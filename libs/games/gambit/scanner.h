#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace agon::gambit {

// Reads the tokens of Gambit's formats: quoted strings, braces and bare words, of which numbers are
// one kind. Commas count as white space. Each `what` names the token that is wanted, for errors.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) { SkipSpace(); }

  bool at_end() const { return rest_.empty(); }
  bool at_string() const { return rest_.starts_with('"'); }
  bool at_open_brace() const { return rest_.starts_with('{'); }

  // Takes the next token if it is that brace.
  bool TakeBrace(char brace);
  absl::Status Brace(char brace, std::string_view what);
  absl::StatusOr<std::string> String(std::string_view what);
  // Empty unless a string comes next.
  absl::StatusOr<std::string> OptionalString();
  // Strings between braces.
  absl::StatusOr<std::vector<std::string>> Strings(std::string_view what);
  // One of `choices`.
  absl::StatusOr<std::string_view> Word(std::initializer_list<std::string_view> choices,
                                        std::string_view what);
  // Not negative.
  absl::StatusOr<int64_t> Integer(std::string_view what);
  // Such as 3, -0.8, .5, 1e-3 or 1/3.
  absl::StatusOr<double> Number(std::string_view what);

  // An error on the line of the last token that was taken.
  absl::Status Fault(std::string_view message) const;
  // An error that shows the next token.
  absl::Status Expected(std::string_view what) const;

 private:
  std::string_view NextWord() const;
  void Take(size_t length);
  void SkipSpace();

  std::string_view rest_;
  int64_t line_ = 1;  // Of the next token.
  int64_t last_line_ = 1;
};

}  // namespace agon::gambit

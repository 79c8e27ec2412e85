#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace agon {

enum class Prefix : uint8_t { kNot, kNext, kWeakNext, kEventually, kAlways };

enum class Infix : uint8_t {
  kIff,
  kImplies,
  kOr,
  kXor,
  kAnd,
  kUntil,
  kRelease,
  kWeakUntil,
  kStrongRelease,
};

// Infix operators bind in this many levels. Level 0 is the loosest.
inline constexpr int kInfixLevels = 5;

// What stands in the square brackets after X, F or G: steps from now.
struct Steps {
  int first = 1;
  std::optional<int> last = 1;  // None for the end of the trace.
  bool must_exist = false;      // Marked by "!".
};

// Reads a formula's text from left to right, in the spellings of Spot and ltlf2dfa. Every call
// skips spaces first, and a Take that does not match takes nothing.
class Scanner {
 public:
  Scanner(std::string_view text, size_t first_column) : text_(text), first_column_(first_column) {}

  std::string_view Rest();
  // The letters, digits and underscores that come next.
  std::string_view Word();
  void Skip(size_t characters) { position_ += characters; }
  size_t column() const { return first_column_ + position_; }

  bool Take(std::string_view symbol);
  std::optional<Prefix> TakePrefix();
  std::optional<Infix> TakeInfix(int level);
  // "[2]", "[!]" or "[2!]" or, for a range, "[0,10]", "[0:10]", "[0..10]", "[3:]" and the like.
  absl::StatusOr<std::optional<Steps>> TakeSteps(bool range);

  // Errors that start with "column N: ".
  absl::Status Fault(std::string_view cause) const;
  absl::Status Unexpected(std::string_view wanted);

 private:
  absl::StatusOr<std::optional<int>> TakeNumber();

  const std::string_view text_;
  const size_t first_column_;
  size_t position_ = 0;
};

}  // namespace agon

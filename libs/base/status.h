#pragma once

#include <exception>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define AGON_RETURN_IF_ERROR(expression)                                \
  do {                                                                  \
    if (absl::Status agon_status_ = (expression); !agon_status_.ok()) { \
      return agon_status_;                                              \
    }                                                                   \
  } while (false)

#define AGON_CONCAT_INNER(a, b) a##b
#define AGON_CONCAT(a, b) AGON_CONCAT_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define AGON_ASSIGN_OR_RETURN_INNER(holder, target, ...) \
  auto holder = (__VA_ARGS__);                           \
  if (!holder.ok()) return std::move(holder).status();   \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)

#define AGON_ASSIGN_OR_RETURN(target, ...) \
  AGON_ASSIGN_OR_RETURN_INNER(AGON_CONCAT(agon_result_, __LINE__), target, __VA_ARGS__)

namespace agon {

inline absl::Status Require(bool holds, std::string_view fault) {
  return holds ? absl::OkStatus() : absl::FailedPreconditionError(fault);
}

// Puts "`where`: " before an error's message.
inline absl::Status Annotate(const absl::Status& status, std::string_view where) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(where, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Annotate(absl::StatusOr<T> result, std::string_view where) {
  if (result.ok()) return result;
  return Annotate(result.status(), where);
}

// Calls `function`, which returns a Status or StatusOr, and turns what it throws into an error.
template <typename Function>
auto CatchExceptions(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const std::exception& error) {
    // LibTorch follows its message with a stack trace.
    const std::string_view what = error.what();
    return absl::InternalError(what.substr(0, what.find("\nException raised from ")));
  } catch (...) {
    return absl::InternalError("unknown exception");
  }
}

}  // namespace agon

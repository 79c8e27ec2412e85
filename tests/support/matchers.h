#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"

#define EXPECT_OK(expression) EXPECT_EQ(::agon::StatusOf(expression), absl::OkStatus())
#define ASSERT_OK(expression) ASSERT_EQ(::agon::StatusOf(expression), absl::OkStatus())

namespace agon {

using Code = absl::StatusCode;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

inline absl::Status StatusOf(absl::Status status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches an error with this code, whose message holds `text`.
MATCHER_P2(Fails, code, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return status.code() == code && absl::StrContains(status.message(), text);
}

inline auto IsRefused(const std::string& text) { return Fails(Code::kInvalidArgument, text); }

}  // namespace agon

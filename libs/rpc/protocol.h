#pragma once

#include <cerrno>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/host.h"

namespace agon {

// Rises when programs of two releases can no longer work together.
inline constexpr std::string_view kProtocolVersion = "1";

inline constexpr int kMaxMessageBytes = 64 << 20;

// The headers of a call.
inline constexpr const char* kTokenHeader = "authorization";
inline constexpr const char* kTokenScheme = "Bearer ";
inline constexpr const char* kProtocolHeader = "agon-protocol";
inline constexpr const char* kPeerHeader = "agon-peer";

// "agon-learner 0.1.0 on HOST".
inline std::string DescribeProcess() {
  return absl::StrCat(program_invocation_short_name, " ", Version(), " on ", HostName());
}

}  // namespace agon

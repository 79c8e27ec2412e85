#pragma once

#include <string>

#include "rpc/credentials.h"

namespace agon {

inline constexpr const char* kDefaultDataDir = "data/runs";

// Where a client looks for runs.
struct ClientOptions {
  std::string data_dir = kDefaultDataDir;
  std::string coordinator;  // Empty when working locally.
  CredentialFlags credentials;
};

}  // namespace agon

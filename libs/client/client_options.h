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

  void AddTo(Command command) {
    command.Text("--data-dir", data_dir, "The folder of local runs", "AGON_DATA_DIR");
    command.Text("--coordinator", coordinator, "Work on the cluster at this HOST:PORT",
                 "AGON_COORDINATOR");
    credentials.AddClientFlags(command);
  }
};

}  // namespace agon

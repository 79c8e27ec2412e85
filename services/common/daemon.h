#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/command_line.h"

namespace grpc {
class Service;
}

namespace agon {

inline constexpr const char* kDefaultCoordinatorAddress = "127.0.0.1:7700";
inline constexpr const char* kDefaultStoreAddress = "127.0.0.1:7701";

// What every daemon's main() shares: common flags, logging, signals and the exit status.
class Daemon {
 public:
  Daemon(const std::string& name, const std::string& description, std::string default_address);

  // For the daemon's own flags.
  Command flags() { return command_line_.root(); }

  // Parses the flags, calls `run`, and returns the exit status.
  int Main(int argc, const char* const* argv, const std::function<absl::Status()>& run);

  // Serves `services`, health checks and reflection while `body` runs. That should return after
  // WaitForStopSignal().
  absl::Status Serve(const std::vector<grpc::Service*>& services,
                     const std::function<void()>& body) const;

 private:
  void StartLogging() const;

  std::string name_;
  CommandLine command_line_;
  std::string listen_;
  std::string log_level_ = "info";
  std::string log_file_;
};

}  // namespace agon

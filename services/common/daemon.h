#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "base/command_line.h"
#include "rpc/credentials.h"
#include "services/common/logging.h"
#include "services/common/metrics.h"

namespace grpc {
class Service;
}

namespace agon {

inline constexpr const char* kDefaultCoordinatorAddress = "127.0.0.1:7700";
inline constexpr const char* kDefaultStoreAddress = "127.0.0.1:7701";

// What every daemon's main() shares: common flags, ports, logging, signals and the exit status.
class Daemon {
 public:
  Daemon(const std::string& name, const std::string& description, std::string default_address);

  // For the daemon's own flags.
  Command flags() { return command_line_.root(); }

  // Parses the flags, calls `run`, and returns the exit status.
  int Main(int argc, const char* const* argv, const std::function<absl::Status()>& run);

  // The rest are for `run`.

  const Credentials& credentials() const { return credentials_; }

  // Serves `services`, health checks and reflection while `body` runs. That should end with
  // WaitForStop.
  absl::Status Serve(const std::vector<grpc::Service*>& services,
                     const std::function<absl::Status()>& body) const;

  // Serves probes and metrics until SIGTERM or SIGINT.
  absl::Status WaitForStop(const Sampler& sampler) const;

  // For a plug-in that has hung. It starts this program anew, in the same process, or exits if it
  // has not begun to serve, since it would then only hang again.
  [[noreturn]] void Restart(const absl::Status& cause) const;

 private:
  std::string name_;
  CommandLine command_line_;
  std::string listen_;
  std::string probe_listen_;
  std::string metrics_listen_;
  std::string metrics_tls_ = "auto";
  const char* const* argv_ = nullptr;
  // The signal that the death of its parent sends, which only the main thread knows.
  int parent_death_signal_ = 0;
  mutable std::atomic<bool> serving_ = false;
  LogFlags log_flags_;
  CredentialFlags credential_flags_;
  Credentials credentials_;
  // Shared, since gRPC may refuse one last call after its server is gone.
  const std::shared_ptr<Metrics> metrics_ = std::make_shared<Metrics>();
};

}  // namespace agon

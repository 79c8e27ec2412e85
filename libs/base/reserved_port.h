#pragma once

#include <string>

#include "base/files.h"

namespace agon {

// A free TCP port on loopback, for a server that starts later or starts again. While this lives,
// the kernel gives the port to no one else, and a server that sets SO_REUSEADDR can listen on it.
class ReservedPort {
 public:
  static absl::StatusOr<ReservedPort> Reserve();

  int port() const { return port_; }
  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }

 private:
  ReservedPort(File socket, int port) : socket_(std::move(socket)), port_(port) {}

  File socket_;  // Bound, but not listening.
  int port_;
};

}  // namespace agon

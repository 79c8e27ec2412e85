#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "base/files.h"

namespace agon {

// A listening TCP socket on loopback, where the kernel knows which user is at the other end.
class LoopbackListener {
 public:
  // Takes over a connected socket. `user` owns its other end; none if that has been closed.
  using Taker = std::function<void(int socket, std::optional<uid_t> user)>;

  // `host` is an IPv4 address, "localhost" or "[::1]". Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<LoopbackListener>> Listen(const std::string& host,
                                                                  int port);

  LoopbackListener(File socket, int port) : socket_(std::move(socket)), port_(port) {}

  int port() const { return port_; }

  // Passes on connections, from a thread of its own, until it is destroyed.
  void Accept(Taker take);

 private:
  const File socket_;
  const int port_;
  std::jthread thread_;
};

}  // namespace agon

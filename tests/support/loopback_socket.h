#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <functional>
#include <string>
#include <thread>

#include "absl/log/absl_check.h"

namespace agon {

// A TCP or UDP socket on a free loopback port, with a thread that serves it.
class LoopbackSocket {
 public:
  // `on_ready` is given the socket whenever a connection or a datagram is waiting.
  LoopbackSocket(int type, std::function<void(int)> on_ready)
      : fd_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    auto* generic = reinterpret_cast<sockaddr*>(&address_);
    socklen_t length = sizeof address_;
    ABSL_CHECK(bind(fd_, generic, length) == 0 && getsockname(fd_, generic, &length) == 0);
    ABSL_CHECK(type == SOCK_DGRAM || listen(fd_, 8) == 0);
    thread_ = std::jthread([this, on_ready = std::move(on_ready)](const std::stop_token& stop) {
      for (pollfd waiting{fd_, POLLIN}; !stop.stop_requested();) {
        if (poll(&waiting, 1, 20) > 0) on_ready(fd_);
      }
    });
  }

  ~LoopbackSocket() {
    thread_ = {};
    close(fd_);
  }

  std::string address() const { return "127.0.0.1:" + std::to_string(ntohs(address_.sin_port)); }

 private:
  int fd_;
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::jthread thread_;
};

}  // namespace agon

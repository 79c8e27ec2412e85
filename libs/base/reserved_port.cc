#include "base/reserved_port.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>

namespace agon {

absl::StatusOr<ReservedPort> ReservedPort::Reserve() {
  File held(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  const int on = 1;
  if (held.fd() < 0 || setsockopt(held.fd(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(held.fd(), generic, length) != 0 || getsockname(held.fd(), generic, &length) != 0) {
    return absl::ErrnoToStatus(errno, "cannot find a free port on 127.0.0.1");
  }
  return ReservedPort(std::move(held), ntohs(address.sin_port));
}

}  // namespace agon

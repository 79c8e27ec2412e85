#include "rpc/loopback_listener.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/stop.h"

namespace agon {
namespace {

// The kernel's table changes while it is read, so a reading may miss a row.
constexpr int kTableReadings = 3;

struct Endpoint {
  sockaddr_storage address{};
  socklen_t length = sizeof address;

  sockaddr* generic() { return reinterpret_cast<sockaddr*>(&address); }
  sockaddr_in& v4() { return reinterpret_cast<sockaddr_in&>(address); }
  sockaddr_in6& v6() { return reinterpret_cast<sockaddr_in6&>(address); }
  bool is_v4() const { return address.ss_family == AF_INET; }
  int port() { return ntohs(is_v4() ? v4().sin_port : v6().sin6_port); }
};

// As proc(5) describes /proc/net/tcp and, if `wide`, /proc/net/tcp6.
std::string TableName(Endpoint endpoint, bool wide) {
  std::string name;
  if (endpoint.is_v4()) {
    if (wide) name = absl::StrFormat("%016X%08X", 0, htonl(0xffff));  // IPv4 on an IPv6 socket.
    absl::StrAppendFormat(&name, "%08X", endpoint.v4().sin_addr.s_addr);
  } else {
    for (const uint32_t word : endpoint.v6().sin6_addr.s6_addr32)
      absl::StrAppendFormat(&name, "%08X", word);
  }
  return absl::StrFormat("%s:%04X", name, endpoint.port());
}

std::optional<uid_t> OwnerInTable(const Endpoint& from, const Endpoint& to, bool wide) {
  // These follow the two addresses and the state.
  enum Column : uint8_t { kQueues, kTimer, kRetransmissions, kUser, kTimeout, kInode };
  const std::string table = ReadFile(wide ? "/proc/net/tcp6" : "/proc/net/tcp").value_or("");
  const std::string start =
      absl::StrFormat(": %s %s %02X ", TableName(from, wide), TableName(to, wide), TCP_ESTABLISHED);
  const size_t found = table.find(start);
  if (found == std::string::npos) return std::nullopt;
  const size_t first = found + start.size();
  const std::vector<std::string> columns =
      absl::StrSplit(table.substr(first, table.find('\n', first) - first), ' ', absl::SkipEmpty());
  uid_t user = 0;
  // A socket that no process holds has no inode, and is listed as root's.
  if (columns.size() <= kInode || columns[kInode] == "0" ||
      !absl::SimpleAtoi(columns[kUser], &user))
    return std::nullopt;
  return user;
}

std::optional<uid_t> UserAtOtherEnd(int socket) {
  Endpoint own;
  Endpoint other;
  if (getsockname(socket, own.generic(), &own.length) != 0 ||
      getpeername(socket, other.generic(), &other.length) != 0) {
    return std::nullopt;
  }
  for (int reading = 0; reading < kTableReadings; ++reading) {
    for (const bool wide : {true, false}) {
      if (const std::optional<uid_t> user = OwnerInTable(other, own, wide)) return user;
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::unique_ptr<LoopbackListener>> LoopbackListener::Listen(const std::string& host,
                                                                           int port) {
  Endpoint endpoint;
  if (host == "[::1]") {
    endpoint.v6() = {
        .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  } else {
    endpoint.v4() = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr = {host == "localhost" ? htonl(INADDR_LOOPBACK) : inet_addr(host.c_str())}};
  }
  File listening(socket(endpoint.address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0), host);
  const int fd = listening.fd();
  const int on = 1;
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(fd, endpoint.generic(), endpoint.length) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, endpoint.generic(), &endpoint.length) != 0) {
    return FileError(errno, host);
  }
  return std::make_unique<LoopbackListener>(std::move(listening), endpoint.port());
}

void LoopbackListener::Accept(Taker take) {
  thread_ = std::jthread([this, take = std::move(take)](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { shutdown(socket_.fd(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      const int connected = accept4(socket_.fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
      if (connected < 0) {
        SleepFor(absl::Milliseconds(10), stop);  // It may be out of descriptors.
        continue;
      }
      const int on = 1;
      setsockopt(connected, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      take(connected, UserAtOtherEnd(connected));
    }
  });
}

}  // namespace agon

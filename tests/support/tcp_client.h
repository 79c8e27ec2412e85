#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>

#include "absl/log/absl_check.h"

namespace agon {

// Sends bytes to the port of `address` on 127.0.0.1. Returns what comes back before the other side
// closes or falls silent.
inline std::string Exchange(const std::string& address, const std::string& bytes,
                            timeval silence = {60, 0}) {
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in place{.sin_family = AF_INET,
                          .sin_port = htons(std::stoi(address.substr(address.rfind(':') + 1))),
                          .sin_addr = {htonl(INADDR_LOOPBACK)}};
  ABSL_CHECK(connect(fd, reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0) << address;
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(fd, SOL_SOCKET, option, &silence, sizeof silence);
  send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  std::string answer;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(fd, buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), size);
  close(fd);
  return answer;
}

}  // namespace agon

#include "devices/gpu_claim.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"

namespace agon {

GpuClaim::GpuClaim(std::vector<GpuInfo> gpus, Group group)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const bool workers = group == Group::kWorkers;
  if (workers) std::ranges::reverse(gpus);
  for (size_t attempt = 0;; ++attempt) {
    gpu_ = gpus[attempt % gpus.size()];
    const std::string name = absl::StrCat(
        "agon/gpu/", gpu_.uuid, workers ? "/worker/" : "/learner/", attempt / gpus.size());
    sockaddr_un address{.sun_family = AF_UNIX};
    // The leading zero byte makes the name abstract.
    name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
    const bool taken = bind(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 &&
                       errno == EADDRINUSE;
    if (!taken) return;
  }
}

GpuClaim::~GpuClaim() { close(socket_); }

}  // namespace agon

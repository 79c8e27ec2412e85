#include "base/memory_limit.h"

#include <malloc.h>

#include <condition_variable>
#include <mutex>

#include "absl/strings/str_format.h"
#include "base/host.h"

namespace agon {
namespace {

constexpr double kGibibyte = 1 << 30;

// The rest is for the programs themselves, their caches, and errors in the estimates.
double MemoryForWork() {
  static const double kBytes = 0.7 * static_cast<double>(UsableMemory());
  return kBytes;
}

struct Reservations {
  std::mutex mutex;
  std::condition_variable_any released;
  int count = 0;
  double bytes = 0;
};

Reservations& AllReservations() {
  static auto* const kReservations = new Reservations;
  return *kReservations;
}

}  // namespace

absl::Status CheckFitsInMemory(double bytes, std::string_view what, std::string_view remedy) {
  if (bytes <= MemoryForWork()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s needs about %.1f GiB of memory, but the machine %s has %.1f GiB for it; %s", what,
      bytes / kGibibyte, HostName(), MemoryForWork() / kGibibyte, remedy));
}

void ReleaseFreeMemory() { malloc_trim(0); }

MemoryReservation::MemoryReservation(double bytes, const std::stop_token& stop) : bytes_(bytes) {
  Reservations& all = AllReservations();
  std::unique_lock lock(all.mutex);
  all.released.wait(lock, stop,
                    [&] { return all.count == 0 || all.bytes + bytes <= MemoryForWork(); });
  ++all.count;
  all.bytes += bytes;
}

MemoryReservation::~MemoryReservation() {
  Reservations& all = AllReservations();
  const std::scoped_lock lock(all.mutex);
  --all.count;
  all.bytes -= bytes_;
  all.released.notify_all();
}

}  // namespace agon

#pragma once

#include <stop_token>
#include <string_view>

#include "absl/status/status.h"

// Keeps work that would not fit in memory from starting, since the kernel would kill the process,
// and every other task in it.

namespace agon {

// InvalidArgument, with the estimate, unless `bytes` leave this process some room for all else.
// The message is "`what` needs about ...; `remedy`".
absl::Status CheckFitsInMemory(double bytes, std::string_view what, std::string_view remedy);

// Hands the heap's free pages back to the system. Otherwise a process stays as large as it ever
// was.
void ReleaseFreeMemory();

// A share of this process's memory, held until it is destroyed.
class MemoryReservation {
 public:
  // Waits until the other reservations leave room for `bytes`, or a stop is requested.
  MemoryReservation(double bytes, const std::stop_token& stop);
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation();

 private:
  const double bytes_;
};

}  // namespace agon

#pragma once

#include <memory>

#include "base/retry.h"
#include "store/local_store.h"
#include "tests/simulation/ledger.h"
#include "tests/simulation/rocksdb_env.h"
#include "tests/simulation/scheduler.h"

namespace agon::simulation {

inline constexpr const char* kRunId = "simulated";

// The replay store's process, on a simulated disk. It answers one call at a time, and may crash at
// any of the disk's operations within one. It then starts again by itself.
class StoreServer {
 public:
  StoreServer(Scheduler& scheduler, Disk& disk);
  ~StoreServer();

  Host& host() { return host_; }
  Ledger& ledger() { return ledger_; }

  // Unavailable if the store is down, or goes down before it can answer. `closes` says that the
  // call may close a database.
  template <typename Response>
  absl::StatusOr<Response> Serve(const std::function<absl::StatusOr<Response>(LocalStore&)>& call,
                                 bool closes = false) {
    if (store_ == nullptr) return absl::UnavailableError("the store is down");
    env_.set_closing(closes);
    absl::StatusOr<Response> response = call(*store_);
    env_.set_closing(false);
    const bool answered = !disk_.crashed();
    FinishCall();
    if (!answered) return absl::UnavailableError("the store has gone down");
    return response;
  }

  void CrashNow(Crash crash);

  // The first broken promise.
  const absl::Status& fault() const { return fault_; }
  void NoteFault(const absl::Status& status) { fault_.Update(status); }

 private:
  void Start();
  void Stop();
  void FinishCall();
  void KeepUp();

  Scheduler& scheduler_;
  Disk& disk_;
  Host host_{"the store"};
  RocksDbEnv env_;
  // With little, RocksDB flushes and compacts within a tiny run.
  const size_t memory_bytes_;
  std::unique_ptr<LocalStore> store_;
  Ledger ledger_;
  absl::Status fault_;
};

}  // namespace agon::simulation

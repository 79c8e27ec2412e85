#include "tests/simulation/store_server.h"

#include "base/stop.h"
#include "spdlog/spdlog.h"

namespace agon::simulation {
namespace {

constexpr uint64_t kLeastFreeBytes = 4096;
constexpr absl::Duration kUpkeepInterval = absl::Seconds(1);

}  // namespace

StoreServer::StoreServer(Scheduler& scheduler, Disk& disk)
    : scheduler_(scheduler),
      disk_(disk),
      env_(disk),
      memory_bytes_(scheduler.Happens(0.5) ? 1 << 20 : 32 << 20) {
  Start();
  KeepUp();
}

StoreServer::~StoreServer() { Stop(); }

void StoreServer::CrashNow(Crash crash) {
  // The power may also fail while the store is down.
  if (store_ == nullptr && crash == Crash::kPowerCut) {
    disk_.CrashNow(crash);
    disk_.Recover();
  } else if (store_ != nullptr) {
    disk_.CrashNow(crash);
    FinishCall();
  }
}

void StoreServer::Start() {
  spdlog::info("simulation: the store starts");
  // A disk may fill up between a look at it and a write, or be full in a way that it does not show.
  const bool shows_when_full = scheduler_.Happens(0.5);
  store_ = std::make_unique<LocalStore>(LocalStore::Options{
      .data_dir = disk_.folder(),
      .memory_bytes = memory_bytes_,
      .min_free_bytes = kLeastFreeBytes,
      .free_bytes =
          [=, this](const Path&) { return disk_.full() && shows_when_full ? 0 : UINT32_MAX; },
      .env = &env_});
  const auto run =
      Serve<v1::GetRunResponse>([](LocalStore& store) { return store.GetRun(kRunId); });
  if (!IsTransient(run.status())) NoteFault(ledger_.CheckNothingIsLost(run));
}

void StoreServer::Stop() {
  env_.set_closing(true);
  store_.reset();
  env_.set_closing(false);
}

void StoreServer::FinishCall() {
  env_.RunHeldJobs();
  if (!disk_.crashed()) return;
  spdlog::info("simulation: the store has crashed");
  Stop();
  disk_.Recover();
  scheduler_.After(scheduler_.Between(absl::Milliseconds(10), absl::Seconds(5)),
                   [this] { scheduler_.On(host_, [this] { Start(); }); });
}

void StoreServer::KeepUp() {
  const auto maintain = [](LocalStore& store) {
    store.Maintain(SteadyNow());
    return true;
  };
  scheduler_.On(host_, [&] { Serve<bool>(maintain, /*closes=*/true).IgnoreError(); });
  scheduler_.After(kUpkeepInterval, [this] { KeepUp(); });
}

}  // namespace agon::simulation

#include <malloc.h>

#include <algorithm>
#include <thread>

#include "base/memory_limit.h"
#include "base/stop.h"
#include "schedule/run_status.h"
#include "services/common/daemon.h"
#include "store/local_store.h"
#include "store/store_service.h"

namespace {

std::vector<agon::Sample> SampleStore(agon::Store& store, const agon::Path& data_dir) {
  std::vector<agon::Sample> samples = {{"agon_store_free_bytes",
                                        "Room on the disk.",
                                        {},
                                        static_cast<double>(agon::FreeBytes(data_dir))}};
  const agon::v1::ListRunsResponse listing =
      store.ListRuns().value_or(agon::v1::ListRunsResponse());
  for (int number = 0; number < agon::v1::RunState_ARRAYSIZE; ++number) {
    const auto state = static_cast<agon::v1::RunState>(number);
    const auto count =
        std::ranges::count(listing.runs(), state, &agon::v1::ListRunsResponse::Entry::state);
    samples.push_back({"agon_runs",
                       "Runs in the store.",
                       {{"state", number == 0 ? "unreadable" : agon::StateName(state)}},
                       static_cast<double>(count)});
  }
  return samples;
}

}  // namespace

int main(int argc, char** argv) {
  agon::Daemon daemon("agon-replay-store", "Keeps runs: games, models and state.",
                      agon::kDefaultStoreAddress);
  std::string data_dir = "data/runs";
  std::string only_run;
  int memory_mb = 256;
  int min_free_mb = 64;
  daemon.flags().Text("--data-dir", data_dir, "The folder of run directories", "AGON_DATA_DIR");
  daemon.flags().Text("--only-run", only_run, "Serve this run and no other");
  daemon.flags().Number("--memory-mb", memory_mb, 32, 1 << 20, "Memory for data, in MiB");
  daemon.flags().Number("--min-free-mb", min_free_mb, 1, INT32_MAX,
                        "Runs pause while the disk has fewer MiB free");
  // With an arena for each of gRPC's threads, freed memory would pile up outside the budget.
  mallopt(M_ARENA_MAX, 2);
  // Left to itself, malloc raises this past RocksDB's buffers, which then fragment the heap.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  return daemon.Main(argc, argv, [&] {
    AGON_RETURN_IF_ERROR(agon::CreateDirectories(data_dir));
    agon::LocalStore store({.data_dir = data_dir,
                            .only_run = only_run,
                            .memory_bytes = static_cast<size_t>(memory_mb) << 20,
                            .min_free_bytes = static_cast<uint64_t>(min_free_mb) << 20});
    const auto service = agon::MakeStoreService(store);
    return daemon.Serve({service.get()}, [&] {
      const std::jthread upkeep([&](const std::stop_token& stop) {
        while (agon::SleepFor(absl::Seconds(1), stop)) {
          store.Maintain(agon::SteadyNow());
          agon::ReleaseFreeMemory();
        }
        store.Maintain(agon::SteadyNow());
      });
      return daemon.WaitForStop([&] { return SampleStore(store, data_dir); });
    });
  });
}

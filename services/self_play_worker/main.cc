#include <malloc.h>

#include "base/host.h"
#include "methods/methods.h"
#include "methods/tasks.h"
#include "nn/torch/device_pools.h"
#include "plugins/engine_flags.h"
#include "services/common/agent_daemon.h"

int main(int argc, char** argv) {
  // Left alone, the first threshold rises until each task's cache comes from the heap, which then
  // grows by a whole cache whenever the last one's place has been split.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  agon::AgentDaemon daemon("agon-self-play-worker", "Plays games, and finds best responses.",
                           "cpu");
  int slots = agon::UsableCores();
  daemon.flags().Number("--slots", slots, 1, 4096, "Tasks at a time, each on one thread");
  int pooled_batch = 0;
  daemon.flags().Number(
      "--pooled-batch", pooled_batch, 1, 65'536,
      absl::StrCat("Positions that a device takes from all slots at once. By default, ",
                   agon::kUsualPooledBatch, " on a GPU, and a CPU pools none"),
      "AGON_POOLED_BATCH");
  agon::EngineFlags engines;
  engines.AddTo(daemon.flags());
  return daemon.Main(argc, argv, [&] {
    AGON_RETURN_IF_ERROR(engines.Export());
    if (pooled_batch > 0) agon::SetPooledBatch(pooled_batch);
    agon::v1::Agent self;
    self.set_role(agon::v1::ROLE_WORKER);
    self.set_slots(slots);
    return daemon.Work(self, agon::AllMethods(), agon::WorkerTasks());
  });
}

#include <malloc.h>

#include "methods/methods.h"
#include "methods/tasks.h"
#include "services/common/agent_daemon.h"

int main(int argc, char** argv) {
  agon::AgentDaemon daemon("agon-learner", "Trains the models of runs.", "auto");
  // Each step frees and allocates the same large tensors. Without this, their pages would go back
  // to the kernel and be faulted in again every time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  return daemon.Main(argc, argv, [&] {
    agon::v1::Agent self;
    self.set_role(agon::v1::ROLE_LEARNER);
    self.set_slots(1);
    return daemon.Work(self, agon::AllMethods(), agon::LearnerTasks());
  });
}

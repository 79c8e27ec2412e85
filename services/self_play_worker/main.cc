#include "base/host.h"
#include "methods/methods.h"
#include "methods/tasks.h"
#include "services/common/agent_daemon.h"

int main(int argc, char** argv) {
  agon::AgentDaemon daemon("agon-self-play-worker", "Plays games, and finds best responses.",
                           "cpu");
  int slots = agon::UsableCores();
  daemon.flags().Number("--slots", slots, 1, 4096, "Tasks at a time, each on one thread");
  return daemon.Main(argc, argv, [&] {
    agon::v1::Agent self;
    self.set_role(agon::v1::ROLE_WORKER);
    self.set_slots(slots);
    return daemon.Work(self, agon::AllMethods(), agon::WorkerTasks());
  });
}

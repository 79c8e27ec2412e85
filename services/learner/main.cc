#include <malloc.h>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "methods/methods.h"
#include "methods/tasks.h"
#include "schedule/task_matching.h"
#include "services/common/agent_daemon.h"
#include "training/device.h"

int main(int argc, char** argv) {
  agon::AgentDaemon daemon("agon-learner", "Trains the models of runs.");
  std::string wanted = "auto";
  bool check = false;
  daemon.flags().Text("--device", wanted, "The devices to offer: auto (all), cpu, cuda or cuda:N");
  daemon.flags().Flag("--check", check, "Only check that the device is here");
  // Each step frees and allocates the same large tensors. Without this, their pages would go back
  // to the kernel and be faulted in again every time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  return daemon.Main(argc, argv, [&] {
    agon::v1::Agent self;
    self.set_role(agon::v1::ROLE_LEARNER);
    self.set_slots(1);
    const std::vector<std::string> devices = agon::AvailableDevices();
    for (const std::string& device : devices) {
      if (agon::DeviceMatches(wanted, device)) self.add_devices(device);
    }
    if (self.devices().empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("there is no device ", agon::Quote(wanted),
                       "; this build and machine offer: ", absl::StrJoin(devices, ", ")));
    }
    return check ? absl::OkStatus() : daemon.Work(self, agon::AllMethods(), agon::LearnerTasks());
  });
}

#include "base/stop.h"
#include "methods/methods.h"
#include "services/common/daemon.h"
#include "services/coordinator/coordinator_service.h"
#include "store/remote_store.h"
#include "store/store_service.h"

int main(int argc, char** argv) {
  agon::Daemon daemon("agon-coordinator", "Schedules runs, and leases their tasks.",
                      agon::kDefaultCoordinatorAddress);
  std::string store_address = agon::kDefaultStoreAddress;
  int lease_seconds = 20;
  daemon.flags().Text("--store", store_address, "The replay store's address", "AGON_STORE");
  daemon.flags().Number("--lease-seconds", lease_seconds, 1, 86400,
                        "How long a silent agent keeps its tasks");
  return daemon.Main(argc, argv, [&] {
    const std::stop_source stopping;
    agon::RemoteStore store(agon::Peer("the replay store", store_address), stopping.get_token());
    agon::CoordinatorService coordinator(store, agon::AllMethods(), absl::Seconds(lease_seconds));
    const auto relay = agon::MakeStoreService(store);
    return daemon.Serve({&coordinator, relay.get()}, [&] {
      coordinator.Start();
      agon::WaitForStopSignal();
      stopping.request_stop();  // A store that hangs must not hold up the stop.
    });
  });
}

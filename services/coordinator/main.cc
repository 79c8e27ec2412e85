#include <malloc.h>

#include "absl/cleanup/cleanup.h"
#include "methods/methods.h"
#include "plugins/flags.h"
#include "schedule/task_matching.h"
#include "services/common/daemon.h"
#include "services/coordinator/coordinator_service.h"
#include "store/remote_store.h"
#include "store/store_service.h"

namespace {

std::vector<agon::Sample> SampleLoad(agon::Dispatcher& dispatcher) {
  std::vector<agon::Sample> samples;
  for (const agon::v1::Role role : {agon::v1::ROLE_WORKER, agon::v1::ROLE_LEARNER}) {
    const auto add = [&](const char* name, const char* help, int64_t value) {
      samples.push_back(
          {name, help, {{"role", std::string(agon::RoleName(role))}}, static_cast<double>(value)});
    };
    const agon::Dispatcher::Load load = dispatcher.LoadOf(role);
    add("agon_agents", "Agents that are connected.", load.agents);
    add("agon_agent_slots", "Tasks that they can run at a time.", load.slots);
    add("agon_leases", "Leases that they hold.", load.tasks.leases);
    add("agon_waiting_tasks", "Tasks that wait for an agent.", load.tasks.waiting);
  }
  return samples;
}

}  // namespace

int main(int argc, char** argv) {
  agon::Daemon daemon("agon-coordinator", "Schedules runs, and leases their tasks.",
                      agon::kDefaultCoordinatorAddress);
  std::string store_address = agon::kDefaultStoreAddress;
  int lease_seconds = 20;
  agon::PluginFlags plugins;
  daemon.flags().Text("--store", store_address, "The replay store's address", "AGON_STORE");
  daemon.flags().Number("--lease-seconds", lease_seconds, 1, 86400,
                        "How long a silent agent keeps its tasks");
  plugins.AddTo(daemon.flags());
  // With an arena for each of gRPC's threads, freed memory would pile up.
  mallopt(M_ARENA_MAX, 2);
  // Left alone, this threshold rises to twice the largest report that has been made.
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
  return daemon.Main(argc, argv, [&] {
    AGON_ASSIGN_OR_RETURN(const std::jthread watchdog,
                          plugins.Load([&](const absl::Status& cause) { daemon.Restart(cause); }));
    const std::stop_source stopping;
    agon::RemoteStore store(agon::Peer("the replay store", store_address, daemon.credentials()),
                            stopping.get_token());
    agon::CoordinatorService coordinator(store, agon::AllMethods(), absl::Seconds(lease_seconds));
    const auto relay = agon::MakeStoreService(store);
    return daemon.Serve({&coordinator, relay.get()}, [&] {
      coordinator.Start();
      // A store that hangs must not hold up the stop.
      const absl::Cleanup cancel_calls = [&] { stopping.request_stop(); };
      return daemon.WaitForStop([&] { return SampleLoad(coordinator.dispatcher()); });
    });
  });
}

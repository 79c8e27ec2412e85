#include "services/common/agent_daemon.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/host.h"
#include "base/text.h"
#include "devices/gpu_claim.h"
#include "devices/gpu_survey.h"
#include "learn/device_trial.h"
#include "nn/torch/device.h"
#include "nn/torch/device_pools.h"
#include "report/report_task.h"
#include "schedule/agent.h"
#include "schedule/task_matching.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

std::vector<Sample> SampleAgent(const Agent& agent, int slots) {
  std::vector<Sample> samples = {
      {"agon_slots", "Tasks that it can run at a time.", {}, static_cast<double>(slots)},
      {"agon_busy_slots", "Tasks that it is running.", {}, static_cast<double>(agent.BusySlots())}};
  for (const auto& [kind, totals] : agent.TotalsByKind()) {
    for (const auto& [outcome, count] : totals.tasks) {
      samples.push_back({"agon_tasks_total",
                         "Tasks that have ended.",
                         {{"kind", kind}, {"outcome", outcome}},
                         count});
    }
    samples.push_back({"agon_task_seconds_total", "Their time.", {{"kind", kind}}, totals.seconds});
  }
  for (const auto& [device, counts] : PooledCounts()) {
    samples.push_back({"agon_pooled_batches_total",
                       "Batches of the device's pooled queue.",
                       {{"device", device}},
                       static_cast<double>(counts.batches)});
    samples.push_back({"agon_pooled_positions_total",
                       "The positions in them.",
                       {{"device", device}},
                       static_cast<double>(counts.positions)});
  }
  return samples;
}

// An agent with a broken GPU would fail every task, and so every run. A restart may mend it.
TaskHandlers ExitOnLostDevice(TaskHandlers handlers) {
  for (auto& [kind, handler] : handlers) {
    handler = [inner = handler](const TaskContext& context) {
      absl::StatusOr<TaskOutput> output = CatchExceptions([&] { return inner(context); });
      if (output.ok() || context.device() == "cpu" || DeviceWorks(context.device())) return output;
      spdlog::error("{} no longer works: {}", context.device(), output.status().message());
      std::_Exit(1);
    };
  }
  return handlers;
}

Json TrialReport(const std::string& device) {
  if (const absl::Status status = TryDevice(device); !status.ok()) {
    return {{"error", status.message()}};
  }
  return {{"bf16", PrefersBf16(device)},
          {"libtorch", {{"version", LibTorchVersion()}, {"file", LibTorchFile()}}}};
}

// Lists `gpus` in `self`. First comes the one that it claims, since that one does its tasks unless
// a run names another.
std::unique_ptr<GpuClaim> OfferGpus(const std::vector<GpuInfo>& gpus, v1::Agent& self) {
  using Group = GpuClaim::Group;
  auto claim = std::make_unique<GpuClaim>(
      gpus, self.role() == v1::ROLE_WORKER ? Group::kWorkers : Group::kLearners);
  self.add_devices(claim->gpu().device);
  for (const GpuInfo& gpu : gpus) {
    if (gpu.device != claim->gpu().device) self.add_devices(gpu.device);
  }
  spdlog::info("using {}, {}", claim->gpu().device, claim->gpu().name);
  return claim;
}

}  // namespace

AgentDaemon::AgentDaemon(const std::string& name, const std::string& description,
                         std::string default_device)
    : Daemon(name, description, "127.0.0.1:0"), device_(std::move(default_device)) {
  flags().Text("--coordinator", coordinator_, "The coordinator's address", "AGON_COORDINATOR");
  flags().Text("--store", store_, "The replay store's address", "AGON_STORE");
  flags().Text("--name", agent_name_,
               "A name of its own. A restart under the same name frees its leases at once");
  flags().Text("--device", device_,
               "The devices to offer: auto (all that work), cpu, cuda or cuda:N");
  flags().Flag("--check", check_, "Only check that the device works");
  flags().Text(kTryDeviceFlag, device_to_try_, "Only compute on cpu or cuda:N, and report in JSON");
  plugins_.AddTo(flags());
}

absl::Status AgentDaemon::Work(v1::Agent self, const Methods& methods,
                               const TaskHandlers& handlers) const {
  if (!device_to_try_.empty()) {
    std::cout << Dump(TrialReport(device_to_try_)) << '\n';
    return absl::OkStatus();
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<GpuInfo> gpus, UsableGpus(device_, "/proc/self/exe"));
  if (check_) return absl::OkStatus();
  std::unique_ptr<GpuClaim> claim;
  if (!gpus.empty()) {
    AGON_RETURN_IF_ERROR(PrepareDevice(gpus.front().device));
    claim = OfferGpus(gpus, self);
  }
  if (!device_.starts_with("cuda")) self.add_devices("cpu");
  AGON_ASSIGN_OR_RETURN(const std::jthread watchdog,
                        plugins_.Load([this](const absl::Status& cause) { Restart(cause); }));
  self.set_name(ToUtf8(agent_name_.empty()
                           ? absl::StrCat(RoleName(self.role()), "-", HostName(), "-", getpid())
                           : agent_name_));
  for (const std::string& rules : methods.KnownRules()) self.add_rules(rules);
  return Serve({}, [&] {
    const Agent agent(self, WithReportTask(ExitOnLostDevice(handlers), methods),
                      LinksOverGrpc(Peer("the coordinator", coordinator_, credentials()),
                                    Peer("the replay store", store_, credentials())));
    return WaitForStop([&] { return SampleAgent(agent, self.slots()); });
  });
}

}  // namespace agon

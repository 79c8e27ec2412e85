#include "client/local_devices.h"

#include <algorithm>
#include <map>

#include "base/installation.h"
#include "devices/gpu_survey.h"
#include "methods/methods.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

absl::StatusOr<int> CountGpus(const std::string& device) {
  static std::map<std::string, int> counted;
  if (counted.contains(device)) return counted[device];
  const absl::StatusOr<std::vector<GpuInfo>> gpus =
      UsableGpus(device, SiblingProgram("agon-learner"));
  if (!gpus.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(gpus.status().message(), "\nTo train on the CPU, use --set device=cpu"));
  }
  for (const GpuInfo& gpu : *gpus) spdlog::info("using {}, {}", gpu.device, gpu.name);
  return counted[device] = static_cast<int>(gpus->size());
}

}  // namespace

absl::StatusOr<LocalAgents> PlanLocalAgents(const v1::Config& config, int workers) {
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  const bool stays_on_cpu = config.device() == "auto" && !method->GainsFromGpu();
  AGON_ASSIGN_OR_RETURN(const int gpus, CountGpus(stays_on_cpu ? "cpu" : config.device()));
  if (gpus == 0) return LocalAgents{.device = "cpu", .workers = std::max(1, workers)};
  // A learner trains one seed at a time.
  return LocalAgents{.device = config.device(),
                     .learners = std::min(gpus, config.num_runs()),
                     .workers = workers > 0 ? workers : gpus};
}

}  // namespace agon

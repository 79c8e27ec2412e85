#include "nn/torch/device_pools.h"

#include <optional>

#include "base/sha256.h"
#include "nn/cpu/cpu_network.h"
#include "nn/torch/torch_network.h"

namespace agon {
namespace {

struct DevicePools {
  // It is never destroyed, since CUDA may shut down first.
  static DevicePools& Shared() {
    static auto* const kShared = new DevicePools;
    return *kShared;
  }

  Mutex mutex;
  std::optional<int> batch_size ABSL_GUARDED_BY(mutex);
  std::map<std::string, EvaluationPool> by_device ABSL_GUARDED_BY(mutex);
};

// Null if the device has none.
EvaluationPool* PoolOf(const std::string& device) {
  DevicePools& pools = DevicePools::Shared();
  const MutexLock lock(pools.mutex);
  if (device == "cpu" && !pools.batch_size) return nullptr;
  return &pools.by_device.try_emplace(device, pools.batch_size.value_or(kUsualPooledBatch))
              .first->second;
}

template <typename Network>
EvaluationPool::Forward ForwardOf(std::shared_ptr<Network> network) {
  return std::bind_front(&Network::Forward, std::move(network));
}

}  // namespace

void SetPooledBatch(int positions) {
  DevicePools& pools = DevicePools::Shared();
  const MutexLock lock(pools.mutex);
  pools.batch_size = positions;
}

std::unique_ptr<Evaluator> EvaluatorOn(const std::string& device, const BoardModel& model) {
  EvaluationPool* const pool = PoolOf(device);
  if (pool == nullptr) return std::make_unique<CpuNetwork>(model);
  return pool->NewEvaluator(
      Sha256::Of(SerializeBoardModel(model)), model.game->info(), [device, model] {
        return device == "cpu" ? ForwardOf(std::make_shared<CpuNetwork>(model))
                               : ForwardOf(std::make_shared<TorchNetwork>(model, device));
      });
}

std::map<std::string, EvaluationPool::Counts> PooledCounts() {
  DevicePools& pools = DevicePools::Shared();
  const MutexLock lock(pools.mutex);
  std::map<std::string, EvaluationPool::Counts> counts;
  for (const auto& [device, pool] : pools.by_device) counts[device] = pool.counts();
  return counts;
}

}  // namespace agon

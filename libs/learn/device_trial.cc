#include "learn/device_trial.h"

#include <algorithm>
#include <cmath>

#include "ATen/ops/empty.h"
#include "base/status.h"
#include "games/registry.h"
#include "learn/network_trainer.h"
#include "nn/cpu/cpu_network.h"
#include "nn/residual_network.h"
#include "nn/torch/device.h"
#include "nn/torch/torch_network.h"

namespace agon {
namespace {

// Beyond what the CUDA context of the process has taken.
constexpr int64_t kLeastFreeBytes = int64_t{1} << 30;
// The third of anything replays a CUDA graph.
constexpr int kTrialRepeats = 3;
// As a share of the largest output.
constexpr float kTrialTolerance = 0.02F;

void TrainBriefly(BoardModel& model, const std::string& device) {
  Positions batch = RandomPositions(*model.game, 16, /*seed=*/1);
  std::ranges::fill(batch.values, 1);
  NetworkTrainer trainer(model, device, NetworkTrainer::FastestArithmetic(device),
                         NetworkTrainer::Optimizer::kMuon);
  for (int step = 0; step < kTrialRepeats; ++step) trainer.Step(batch, {.learning_rate = 0.03});
  trainer.SaveTo(model);
}

absl::Status CompareWithCpu(const BoardModel& model, const std::string& device) {
  const std::unique_ptr<State> start = model.game->NewState();
  const std::array<const State*, 1> positions = {start.get()};
  std::vector<float> wanted(EvaluationSize(model.game->info()));
  std::vector<float> found(wanted.size());
  CpuNetwork(model, Precision::kFp32).Evaluate(positions, wanted);
  TorchNetwork network(model, device);
  for (int batch = 0; batch < kTrialRepeats; ++batch) network.Evaluate(positions, found);

  const float largest = std::abs(std::ranges::max(wanted, {}, [](float x) { return std::abs(x); }));
  const auto close = [&](float a, float b) { return std::abs(a - b) <= kTrialTolerance * largest; };
  return Require(std::ranges::equal(wanted, found, close),
                 "a small network's outputs differ from the CPU's");
}

absl::Status CheckFreeMemory(at::Device device) {
  try {
    if (device.is_cuda()) at::empty({kLeastFreeBytes}, at::device(device).dtype(at::kByte));
    return absl::OkStatus();
  } catch (const c10::OutOfMemoryError&) {
    return absl::ResourceExhaustedError("less than 1 GiB of its memory is free");
  }
}

}  // namespace

absl::Status TryDevice(const std::string& device) {
  AGON_RETURN_IF_ERROR(PrepareDevice(device));
  return CatchExceptions([&]() -> absl::Status {
    AGON_RETURN_IF_ERROR(CheckFreeMemory(at::Device(device)));
    AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game, LoadGame("tic_tac_toe"));
    const ResidualShape shape{.blocks = 1, .channels = 16, .head_channels = 8, .hidden_units = 16};
    BoardModel model =
        BoardModel::Untrained(game, ResidualNetwork(game->info(), shape), /*seed=*/1);
    TrainBriefly(model, device);
    return CompareWithCpu(model, device);
  });
}

}  // namespace agon

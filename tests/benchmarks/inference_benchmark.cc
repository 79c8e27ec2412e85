#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/host.h"
#include "base/json.h"
#include "learn/network_trainer.h"
#include "methods/alphazero/games.h"
#include "nn/cpu/cpu_network.h"
#include "nn/positions.h"
#include "nn/torch/device.h"
#include "schedule/plan.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/preset.h"

namespace agon {
namespace {

constexpr size_t kBatch = 64;
constexpr int kRounds = 5;

// Positions a CPU second, over one second.
double Rate(const std::function<void()>& evaluate_batch, int batch_size = kBatch) {
  evaluate_batch();  // Compiles the kernels.
  const double start = ProcessCpuSeconds();
  double positions = 0;
  while (ProcessCpuSeconds() < start + 1) {
    evaluate_batch();
    positions += batch_size;
  }
  return positions / (ProcessCpuSeconds() - start);
}

}  // namespace

absl::Status BenchmarkInference(int blocks, int channels) {
  AGON_ASSIGN_OR_RETURN(const v1::AlphaZeroConfig preset, LoadPreset("connect_four"));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, CalibratedModel(preset, blocks, channels));
  const Positions batch = RandomPositions(*model.game, kBatch, 1);
  std::vector<float> outputs(kBatch * EvaluationSize(model.game->info()));
  CpuNetwork int8(model, Precision::kInt8);
  CpuNetwork fp32(model, Precision::kFp32);
  SetTrainingThreads(1);
  NetworkTrainer torch(model, "cpu");
  NetworkTrainer trainer(model, "cpu");
  const int training_size = preset.training().batch_size();
  const Positions training_batch = RandomPositions(*model.game, training_size, 1);

  // Rounds interleave the contenders, so that a busy moment on the machine cannot favour one.
  std::map<std::string, std::vector<double>> rates;
  for (int round = 0; round < kRounds; ++round) {
    rates["torch"].push_back(Rate([&] { torch.Forward(batch.encodings, outputs); }));
    rates["training"].push_back(Rate([&] { trainer.Step(training_batch, {}); }, training_size));
    rates["fp32"].push_back(Rate([&] { fp32.Forward(batch.encodings, outputs); }));
    rates["int8"].push_back(Rate([&] { int8.Forward(batch.encodings, outputs); }));
    const double start = ProcessCpuSeconds();
    AGON_ASSIGN_OR_RETURN(
        const TaskOutput output,
        alphazero::PlaySelfPlay(alphazero::FittedToCpu(FirstSelfPlayTask(preset)), model, {}));
    const double seconds = ProcessCpuSeconds() - start;
    AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::SelfPlayResult>(output.payload));
    rates["self_play"].push_back(static_cast<double>(result.evaluations()) / seconds);
  }
  const auto median = [&](const std::string& name) { return Median(rates[name]); };
  std::cout << absl::StrFormat(
      "Connect Four, %dx%d, one thread, evaluations a CPU second, median of %d rounds\n"
      "  LibTorch eager, batch 64  %8.0f\n"
      "  oneDNN fp32, batch 64     %8.0f  %.2f times LibTorch\n"
      "  fused int8, batch 64      %8.0f  %.2f times LibTorch\n"
      "  a whole self-play task    %8.0f  %.0f%% of int8 (cache hits are not counted)\n"
      "  training steps in fp32    %8.0f  positions a CPU second\n",
      blocks, channels, kRounds, median("torch"), median("fp32"), median("fp32") / median("torch"),
      median("int8"), median("int8") / median("torch"), median("self_play"),
      100 * median("self_play") / median("int8"), median("training"));
  return absl::OkStatus();
}

absl::Status BenchmarkSelfPlay(const std::string& model_file, int simulations) {
  AGON_ASSIGN_OR_RETURN(const v1::AlphaZeroConfig preset, LoadPreset("connect_four"));
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model_file));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, ParseBoardModel(bytes));
  v1::SelfPlayTask task = alphazero::FittedToCpu(FirstSelfPlayTask(preset));
  // The cache's worth depends on how many games share it and how alike they are, so the task is
  // fixed here, whatever the preset says.
  task.set_games(300);
  task.mutable_self_play()->set_max_opening_moves(12);
  task.mutable_self_play()->set_final_temperature(0.33);
  task.mutable_search()->set_simulations(simulations);
  task.mutable_self_play()->set_gumbel_candidates(0);
  // As the peer plays.
  task.mutable_self_play()->set_noise_weight(0.25);
  task.mutable_self_play()->set_temperature(1);
  const absl::Time start = absl::Now();
  AGON_ASSIGN_OR_RETURN(const TaskOutput output, alphazero::PlaySelfPlay(task, model, {}));
  const double seconds = absl::ToDoubleSeconds(absl::Now() - start);
  AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::SelfPlayResult>(output.payload));
  const auto moves = static_cast<double>(result.positions());
  std::cout << Dump({{"moves_a_second", moves / seconds},
                     {"evaluations_a_move", static_cast<double>(result.evaluations()) / moves}})
            << '\n';
  return absl::OkStatus();
}

}  // namespace agon

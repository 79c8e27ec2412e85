// How well the GPU preset feeds a device. The GPU check runs these beside PyTorch.

#include <atomic>
#include <barrier>
#include <cmath>
#include <future>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "base/files.h"
#include "base/json.h"
#include "base/stop.h"
#include "learn/network_trainer.h"
#include "math/softmax.h"
#include "methods/alphazero/games.h"
#include "methods/alphazero/networks.h"
#include "nn/cpu/cpu_network.h"
#include "nn/parameters.h"
#include "nn/torch/device.h"
#include "nn/torch/torch_network.h"
#include "play/batched_play.h"
#include "schedule/plan.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/preset.h"

namespace agon {
namespace {

constexpr int kWarmUpCalls = 3;
constexpr absl::Duration kTimed = absl::Seconds(2);

double SecondsSince(absl::Time start) { return absl::ToDoubleSeconds(SteadyNow() - start); }

// Multiplications and additions in one position's forward pass.
double OperationsPerEvaluation(const BoardModel& model) { return 2 * CountProducts(model.graph); }

// Calls `work` with the numbers up to `threads`, each on a thread of its own.
void InParallel(int threads, const std::function<void(int)>& work) {
  std::vector<std::future<void>> running(threads);
  for (int i = 0; i < threads; ++i) running[i] = std::async(std::launch::async, work, i);
  for (std::future<void>& thread : running) thread.get();
}

struct RandomBatch {
  RandomBatch(const Game& game, int size) {
    Rng rng(1);
    while (std::ssize(states) < size) {
      State& state = *states.emplace_back(game.NewState());
      for (const Action action : RandomOpening(game, 20, rng)) state.Play(action);
      positions.push_back(&state);
    }
  }

  std::vector<std::unique_ptr<State>> states;
  std::vector<const State*> positions;
};

// LibTorch in half precision on the device, against oneDNN in fp32.
Json MeasureAgreement(const BoardModel& model, const std::string& device, int batch_size) {
  const RandomBatch batch(*model.game, batch_size);
  const size_t width = EvaluationSize(model.game->info());
  std::vector<float> exact(batch_size * width);
  std::vector<float> half(exact.size());
  CpuNetwork(model, Precision::kFp32).Evaluate(batch.positions, exact);
  TorchNetwork network(model, device);
  for (int i = 0; i < kWarmUpCalls; ++i) network.Evaluate(batch.positions, half);
  double policy_kl = 0;
  double value_error = 0;
  float largest_error = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    largest_error = std::max(largest_error, std::abs(exact[i] - half[i]));
  }
  for (size_t first = 0; first < exact.size(); first += width) {
    const size_t value = first + width - 1;
    Softmax(std::span(exact).subspan(first, width - 1));
    Softmax(std::span(half).subspan(first, width - 1));
    for (size_t i = first; i < value; ++i) policy_kl += exact[i] * std::log(exact[i] / half[i]);
    value_error += std::abs(exact[value] - half[value]);
  }
  return {{"positions", batch_size},
          {"mean_policy_kl", policy_kl / batch_size},
          {"mean_value_error", value_error / batch_size},
          {"largest_output_error", largest_error}};
}

// Each thread sends full batches, one after another. Encoding and both copies are counted.
double EvaluationsPerSecond(const BoardModel& model, const std::string& device, int batch_size,
                            int threads) {
  const RandomBatch batch(*model.game, batch_size);
  const std::vector<const State*>& positions = batch.positions;
  std::barrier warm(threads);
  std::atomic<double> rate = 0;
  InParallel(threads, [&](int /*thread*/) {
    // So that a thread which fails does not hold up the others.
    const absl::Cleanup leave = [&] { warm.arrive_and_drop(); };
    const std::unique_ptr<Evaluator> network = alphazero::NetworksOn(device)(model);
    std::vector<float> outputs(positions.size() * EvaluationSize(model.game->info()));
    for (int i = 0; i < kWarmUpCalls; ++i) network->Evaluate(positions, outputs);
    warm.arrive_and_wait();
    const absl::Time start = SteadyNow();
    double evaluations = 0;
    while (SteadyNow() < start + kTimed) {
      network->Evaluate(positions, outputs);
      evaluations += batch_size;
    }
    rate += evaluations / SecondsSince(start);
  });
  return rate;
}

double SamplesPerSecond(const BoardModel& model, const std::string& device, int batch_size,
                        NetworkTrainer::Optimizer optimizer) {
  NetworkTrainer trainer(model, device, NetworkTrainer::FastestArithmetic(device), optimizer);
  const Positions batch = RandomPositions(*model.game, batch_size, 1);
  const NetworkTrainer::StepOptions options{.learning_rate = 1e-4, .weight_decay = 0.02};
  for (int i = 0; i < kWarmUpCalls; ++i) trainer.Step(batch, options);
  trainer.MeanLosses();  // Waits for the device.
  const absl::Time start = SteadyNow();
  double samples = 0;
  while (SteadyNow() < start + kTimed) {
    trainer.Step(batch, options);
    samples += batch_size;
  }
  trainer.MeanLosses();
  return samples / SecondsSince(start);
}

// One whole task on each thread, from loading the network to the finished records.
absl::StatusOr<Json> MeasureSelfPlay(const v1::AlphaZeroConfig& preset, const BoardModel& model,
                                     const DeviceLoad& load) {
  const std::string& device = load.device;
  const int threads = load.threads;
  SetPooledBatch(load.pooled_batch);
  std::vector<absl::StatusOr<TaskOutput>> outputs(threads);
  const absl::Time start = SteadyNow();
  InParallel(threads, [&](int thread) {
    v1::SelfPlayTask task = FirstSelfPlayTask(preset);
    task.set_first_game(int64_t{thread} * task.games());
    outputs[thread] = alphazero::PlaySelfPlay(task, model, {}, alphazero::NetworksOn(device));
  });
  const double seconds = SecondsSince(start);
  double moves = 0;
  double lookups = 0;
  double evaluations = 0;
  double batches = 0;
  for (const absl::StatusOr<TaskOutput>& output : outputs) {
    AGON_RETURN_IF_ERROR(output.status());
    AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::SelfPlayResult>(output->payload));
    moves += static_cast<double>(result.positions());
    lookups += static_cast<double>(result.lookups());
    evaluations += static_cast<double>(result.evaluations());
    batches += static_cast<double>(result.batches());
  }
  const EvaluationPool::Counts pooled = PooledCounts()[device];
  return Json{{"tasks", threads},
              {"seconds", seconds},
              {"moves_a_second", moves / seconds},
              {"lookups_a_second", lookups / seconds},
              {"evaluations_a_second", evaluations / seconds},
              {"mean_batch", evaluations / batches},
              {"pooled_batch", load.pooled_batch},
              {"mean_pooled_batch",
               static_cast<double>(pooled.positions) / static_cast<double>(pooled.batches)},
              {"parallel_games", preset.self_play().parallel_games()}};
}

absl::StatusOr<Json> Measure(const DeviceLoad& load, const v1::AlphaZeroConfig& preset,
                             const BoardModel& model) {
  if (load.part == "self_play") return MeasureSelfPlay(preset, model, load);
  if (load.part == "agreement") {
    return MeasureAgreement(model, load.device, preset.self_play().parallel_games());
  }
  if (load.part == "evaluations") {
    const int batch_size = preset.self_play().parallel_games();
    return Json{
        {"batch", batch_size},
        {"threads", load.threads},
        {"one_thread", EvaluationsPerSecond(model, load.device, batch_size, 1)},
        {"all_threads", EvaluationsPerSecond(model, load.device, batch_size, load.threads)}};
  }
  using Optimizer = NetworkTrainer::Optimizer;
  const int batch_size = preset.training().batch_size();
  SetTrainingThreads(load.threads);
  return Json{{"batch", batch_size},
              {"bf16", PrefersBf16(load.device)},
              {"adamw", SamplesPerSecond(model, load.device, batch_size, Optimizer::kAdamW)},
              {"muon", SamplesPerSecond(model, load.device, batch_size, Optimizer::kMuon)}};
}

absl::StatusOr<BoardModel> ModelFor(const DeviceLoad& load, const v1::AlphaZeroConfig& preset) {
  if (load.model_file.empty()) {
    return CalibratedModel(preset, preset.network().blocks(), preset.network().channels());
  }
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(load.model_file));
  AGON_ASSIGN_OR_RETURN(BoardModel model, ParseBoardModel(bytes));
  model.optimizer.clear();
  return model;
}

}  // namespace

absl::Status BenchmarkDevice(const DeviceLoad& load) {
  AGON_RETURN_IF_ERROR(PrepareDevice(load.device));
  AGON_ASSIGN_OR_RETURN(const v1::AlphaZeroConfig preset, LoadPreset(load.preset, load.overrides));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, ModelFor(load, preset));
  AGON_ASSIGN_OR_RETURN(Json figures, Measure(load, preset, model));
  figures["operations_an_evaluation"] = OperationsPerEvaluation(model);
  std::cout << Dump(figures) << '\n';
  return absl::OkStatus();
}

}  // namespace agon

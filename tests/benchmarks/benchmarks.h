#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nn/torch/device_pools.h"

namespace agon {

// Each prints its figures on standard output.

// Evaluations a CPU second on one thread: each back end, and whole self-play.
absl::Status BenchmarkInference(int blocks, int channels);

// One self-play task of the Connect Four preset with this checkpoint, as one line of JSON.
absl::Status BenchmarkSelfPlay(const std::string& model_file, int simulations);

struct DeviceLoad {
  std::string part;  // agreement, evaluations, training or self_play.
  std::string device = "cpu";
  int threads = 1;
  int pooled_batch = kUsualPooledBatch;
  std::string preset = "connect_four_gpu";
  std::vector<std::string> overrides;
  std::string model_file;  // If empty, the preset's network is untrained.
};

// One part of a preset's work on one device, as one line of JSON.
absl::Status BenchmarkDevice(const DeviceLoad& load);

// A real store daemon: commits and queries as a run grows to `games`, and then `stages` stages.
absl::Status BenchmarkStore(int games, int stages);

struct ClusterLoad {
  int workers = 1000;
  int seconds = 240;
  int games = 10;  // In a task.
  // Each has a task for every worker in each stage.
  int trials = 1;
};

// A real coordinator and store, and simulated agents whose tasks take ten seconds.
absl::Status BenchmarkCluster(const ClusterLoad& load);

// IPPO's agent steps a CPU second, on one thread and with its default settings, as one line of
// JSON.
absl::Status BenchmarkIppo(const std::string& game, int steps);

// Learning and frozen prey steps a CPU second on the screen preset, at each vector width.
absl::Status BenchmarkCoevolution();

}  // namespace agon

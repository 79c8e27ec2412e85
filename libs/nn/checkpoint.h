#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nn/graph.h"
#include "nn/model_file.h"

// The file in which every method keeps its networks. docs/formats.md describes it.

namespace agon {

enum class Precision : uint8_t { kFp32, kInt8 };

std::string_view PrecisionName(Precision precision);

// A graph, with all that is needed to run it or to train it further.
struct Network {
  Graph graph;
  // One for each of ParametersOf(graph).
  TensorMap weights;
  // The optimiser's tensors. Empty before its first step.
  TensorMap optimizer;
  // For each layer after the input, the size of one int8 step of its result. Empty for a network
  // that is served in fp32.
  std::vector<float> activation_scales;

  Precision precision() const {
    return activation_scales.empty() ? Precision::kFp32 : Precision::kInt8;
  }
};

// How long a model was trained, in its method's steps.
struct TrainingHistory {
  int64_t seed = 0;
  int64_t total_steps = 0;
  // Those of the total that a NashConv retry added.
  int64_t extra_steps = 0;

  // All zero if the file has none.
  static absl::StatusOr<TrainingHistory> Read(const Metadata& metadata);
};

struct Checkpoint {
  std::string game;
  int rules_version = 0;
  // By name. A file's only network may have the empty one.
  std::map<std::string, Network> networks;
  TrainingHistory history;
  // Policies that are no networks, by name.
  TensorMap tables;
  // What else the kind of model keeps. After parsing, this is all of the file's metadata.
  Metadata details;
};

using Graphs = std::map<std::string, Graph>;

// What the networks in a checkpoint are for.
struct CheckpointKind {
  std::string_view name;
  // Follows "an Agon" in errors.
  std::string_view description;
  // Format 1 held no graphs. This works them out from what it did hold. Null for a later kind.
  absl::StatusOr<Graphs> (*graphs_of_format_1)(const TensorFile& file) = nullptr;
};

// One safetensors file. Equal checkpoints give equal bytes.
std::string SerializeCheckpoint(Checkpoint checkpoint, const CheckpointKind& kind);

// Refuses a damaged file, another kind, a newer format, misshapen tensors and non-finite numbers.
absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes, const CheckpointKind& kind);

// A checkpoint of any kind, less what only training on would need.
absl::StatusOr<std::string> WithoutOptimizer(std::string_view bytes);

}  // namespace agon

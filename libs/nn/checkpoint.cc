#include "nn/checkpoint.h"

#include <algorithm>
#include <ranges>

#include "nn/graph_text.h"
#include "nn/parameters.h"

namespace agon {
namespace {

constexpr int kFormatVersion = 2;

constexpr const char* kSeed = "SEED";
constexpr const char* kTotalSteps = "TOTAL_TIMESTEPS";
constexpr const char* kExtraSteps = "AUTO_RESUME_EXTRA_TIMESTEPS";
// These follow a network's prefix, except for the optimiser's, which goes before it.
constexpr std::string_view kGraphKey = "graph";
constexpr const char* kScalesName = "int8.activation_scales";
constexpr const char* kOptimizerPrefix = "optimizer.";
constexpr std::string_view kTablePrefix = "table.";

ModelFormat FormatOf(const CheckpointKind& kind) {
  return {kind.name, kFormatVersion, kind.description};
}

std::string PrefixOf(const std::string& network) { return network.empty() ? "" : network + "."; }

void WriteHistory(const TrainingHistory& history, Metadata& metadata) {
  if (history.total_steps == 0) return;
  metadata[kSeed] = absl::StrCat(history.seed);
  metadata[kTotalSteps] = absl::StrCat(history.total_steps);
  if (history.extra_steps > 0) metadata[kExtraSteps] = absl::StrCat(history.extra_steps);
}

void WriteNetwork(const std::string& prefix, Network network, TensorFile& file) {
  file.metadata[absl::StrCat(prefix, kGraphKey)] = GraphToText(network.graph);
  for (auto& [name, tensor] : network.weights) file.tensors[prefix + name] = std::move(tensor);
  for (auto& [name, tensor] : network.optimizer) {
    file.tensors[absl::StrCat(kOptimizerPrefix, prefix, name)] = std::move(tensor);
  }
  if (const std::vector<float>& scales = network.activation_scales; !scales.empty()) {
    file.tensors[prefix + kScalesName] = {{std::ssize(scales)}, scales};
  }
}

absl::StatusOr<Graphs> ReadGraphs(const TensorFile& file, const CheckpointKind& kind) {
  if (TextOf(file.metadata, "format_version") == "1" && kind.graphs_of_format_1 != nullptr) {
    return kind.graphs_of_format_1(file);
  }
  Graphs graphs;
  for (const auto& [key, text] : file.metadata) {
    const size_t dot = key.rfind('.');
    if (key.substr(dot + 1) != kGraphKey) continue;
    const std::string name = dot == std::string::npos ? "" : key.substr(0, dot);
    AGON_ASSIGN_OR_RETURN(graphs[name], Annotate(ParseGraph(text), Quote(key)));
  }
  return graphs;
}

// The functions below remove what they read from `tensors`.

absl::Status TakeWeights(const std::string& prefix, TensorMap& tensors, Network& network) {
  for (const auto& [name, shape, role] : ParametersOf(network.graph)) {
    const auto fault = [&](std::string_view what) {
      return absl::InvalidArgumentError(absl::StrCat("tensor ", Quote(prefix + name), what));
    };
    const auto entry = tensors.extract(prefix + name);
    if (entry.empty()) return fault(" is missing");
    if (entry.mapped().shape != shape) return fault(" has the wrong shape");
    if (role == Parameter::Role::kRunningVariance && std::ranges::min(entry.mapped().values) < 0) {
      return fault(" has a negative variance");
    }
    network.weights[name] = std::move(entry.mapped());
  }
  return absl::OkStatus();
}

absl::StatusOr<Network> TakeNetwork(const std::string& prefix, Graph graph, TensorMap& tensors) {
  Network network{.graph = std::move(graph)};
  AGON_RETURN_IF_ERROR(TakeWeights(prefix, tensors, network));

  const std::string optimizer = kOptimizerPrefix + prefix;
  auto moment = tensors.lower_bound(optimizer);
  for (; moment != tensors.end() && moment->first.starts_with(optimizer);
       moment = tensors.erase(moment)) {
    network.optimizer[moment->first.substr(optimizer.size())] = std::move(moment->second);
  }

  if (const auto scales = tensors.extract(prefix + kScalesName)) {
    network.activation_scales = std::move(scales.mapped().values);
    if (std::ssize(network.activation_scales) != network.graph.size() - 1 ||
        std::ranges::min(network.activation_scales) <= 0) {
      return absl::InvalidArgumentError("its int8 scales do not fit its network");
    }
  }
  return network;
}

}  // namespace

std::string_view PrecisionName(Precision precision) {
  return precision == Precision::kInt8 ? "int8" : "fp32";
}

absl::StatusOr<TrainingHistory> TrainingHistory::Read(const Metadata& metadata) {
  TrainingHistory history;
  for (const auto& [key, value] :
       {std::pair(kSeed, &history.seed), std::pair(kTotalSteps, &history.total_steps),
        std::pair(kExtraSteps, &history.extra_steps)}) {
    if (metadata.contains(key)) {
      AGON_RETURN_IF_ERROR(ReadInteger(metadata, key, 0, INT64_MAX, *value));
    }
  }
  return history;
}

std::string SerializeCheckpoint(Checkpoint checkpoint, const CheckpointKind& kind) {
  TensorFile file{.metadata = std::move(checkpoint.details)};
  for (auto& [name, table] : checkpoint.tables) {
    file.tensors[absl::StrCat(kTablePrefix, name)] = std::move(table);
  }
  file.metadata["game"] = checkpoint.game;
  file.metadata["rules_version"] = absl::StrCat(checkpoint.rules_version);
  WriteHistory(checkpoint.history, file.metadata);
  for (auto& [name, network] : checkpoint.networks) {
    WriteNetwork(PrefixOf(name), std::move(network), file);
  }
  return SealModelFile(std::move(file), FormatOf(kind));
}

absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes, const CheckpointKind& kind) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, OpenModelFile(bytes, FormatOf(kind)));
  Checkpoint checkpoint{.game = TextOf(file.metadata, "game")};
  AGON_RETURN_IF_ERROR(
      ReadInteger(file.metadata, "rules_version", 1, INT32_MAX, checkpoint.rules_version));
  AGON_ASSIGN_OR_RETURN(checkpoint.history, TrainingHistory::Read(file.metadata));

  AGON_ASSIGN_OR_RETURN(Graphs graphs, ReadGraphs(file, kind));
  // If one network's name starts with another's, the longer must take its tensors first.
  for (auto& [name, graph] : std::views::reverse(graphs)) {
    AGON_ASSIGN_OR_RETURN(checkpoint.networks[name],
                          TakeNetwork(PrefixOf(name), std::move(graph), file.tensors));
  }
  for (auto& [name, tensor] : file.tensors) {
    if (!name.starts_with(kTablePrefix)) {
      return absl::InvalidArgumentError("its networks do not use the tensor " + Quote(name));
    }
    checkpoint.tables[name.substr(kTablePrefix.size())] = std::move(tensor);
  }
  checkpoint.details = std::move(file.metadata);
  return checkpoint;
}

absl::StatusOr<std::string> WithoutOptimizer(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  if (!TextOf(file.metadata, "format").starts_with("agon")) {
    return absl::InvalidArgumentError("a safetensors file, but not an Agon checkpoint");
  }
  AGON_RETURN_IF_ERROR(CheckChecksum(file));
  std::erase_if(file.tensors,
                [](const auto& item) { return item.first.starts_with(kOptimizerPrefix); });
  for (auto& [key, value] : file.metadata) {
    if (key.ends_with("optimizer_steps")) value = "0";
  }
  return SerializeWithChecksum(std::move(file));
}

}  // namespace agon

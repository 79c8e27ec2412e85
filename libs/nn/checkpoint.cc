#include "nn/checkpoint.h"

#include <algorithm>
#include <cmath>

#include "games/registry.h"
#include "spdlog/fmt/fmt.h"

namespace agon {
namespace {

constexpr ModelFormat kFormat = {"agon.board_game_network", 1, "board-game checkpoint"};
constexpr std::string_view kOptimizerPrefix = "optimizer.";
constexpr const char* kScalesName = "int8.activation_scales";

absl::StatusOr<std::optional<SearchOptions>> ReadSearch(TensorFile& file) {
  if (!file.metadata.contains("c_puct")) return std::nullopt;
  SearchOptions search;
  for (const auto& [key, value] :
       {std::pair("c_puct", &search.c_puct),
        std::pair("first_play_reduction", &search.first_play_reduction)}) {
    const std::string& text = file.metadata[key];
    if (absl::SimpleAtof(text, value) && std::isfinite(*value) && *value >= 0) continue;
    return absl::InvalidArgumentError(absl::StrCat("bad metadata: ", key, " is ", Quote(text)));
  }
  return search;
}

absl::StatusOr<Checkpoint> ReadMetadata(TensorFile& file) {
  Checkpoint checkpoint;
  int rules_version = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(file, "rules_version", 1, INT32_MAX, rules_version));
  AGON_ASSIGN_OR_RETURN(checkpoint.game, LoadGame(file.metadata["game"], rules_version));
  constexpr int kMaxSize = 1 << 16;
  NetworkShape& shape = checkpoint.shape;
  AGON_RETURN_IF_ERROR(ReadInteger(file, "blocks", 0, kMaxSize, shape.blocks));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "channels", 1, kMaxSize, shape.channels));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "head_channels", 1, kMaxSize, shape.head_channels));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "hidden_units", 1, kMaxSize, shape.hidden_units));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "generation", 0, INT64_MAX, checkpoint.generation));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "steps", 0, INT64_MAX, checkpoint.steps));
  AGON_ASSIGN_OR_RETURN(checkpoint.history, TrainingHistory::Read(file));
  AGON_ASSIGN_OR_RETURN(checkpoint.search, ReadSearch(file));
  return checkpoint;
}

absl::Status CheckTensors(const Checkpoint& checkpoint) {
  const std::vector<Layer> layers = checkpoint.layers();
  const auto shapes = TensorShapes(layers);
  for (const auto& [name, shape] : shapes) {
    const auto found = checkpoint.weights.find(name);
    if (found == checkpoint.weights.end() || found->second.shape != shape) {
      return absl::InvalidArgumentError(absl::StrCat("tensor ", name, " is missing or misshapen"));
    }
    if (name.ends_with(".running_var") && std::ranges::min(found->second.values) < 0) {
      return absl::InvalidArgumentError(absl::StrCat("tensor ", name, " has a negative variance"));
    }
  }
  if (shapes.size() != checkpoint.weights.size()) {
    return absl::InvalidArgumentError("it has tensors that its network does not use");
  }
  const std::vector<float>& scales = checkpoint.activation_scales;
  if (!scales.empty() && (scales.size() != layers.size() || std::ranges::min(scales) <= 0)) {
    return absl::InvalidArgumentError("its int8 scales do not fit its network");
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view PrecisionName(Precision precision) {
  return precision == Precision::kInt8 ? "int8" : "fp32";
}

Checkpoint Checkpoint::Untrained(std::shared_ptr<const Game> game, const NetworkShape& shape,
                                 uint64_t seed) {
  Checkpoint checkpoint{.game = std::move(game), .shape = shape};
  checkpoint.weights = InitialWeights(checkpoint.layers(), seed);
  return checkpoint;
}

SearchOptions Checkpoint::SearchWith(int simulations) const {
  SearchOptions options = search.value_or(SearchOptions());
  options.simulations = simulations;
  return options;
}

std::string SerializeCheckpoint(const Checkpoint& checkpoint) {
  TensorFile file{.tensors = checkpoint.weights};
  for (const auto& [name, tensor] : checkpoint.optimizer) {
    file.tensors[absl::StrCat(kOptimizerPrefix, name)] = tensor;
  }
  if (const std::vector<float>& scales = checkpoint.activation_scales; !scales.empty()) {
    file.tensors[kScalesName] = {{std::ssize(scales)}, scales};
  }
  file.metadata = {
      {"game", checkpoint.game->info().spec},
      {"rules_version", absl::StrCat(checkpoint.game->info().rules_version)},
      {"blocks", absl::StrCat(checkpoint.shape.blocks)},
      {"channels", absl::StrCat(checkpoint.shape.channels)},
      {"head_channels", absl::StrCat(checkpoint.shape.head_channels)},
      {"hidden_units", absl::StrCat(checkpoint.shape.hidden_units)},
      {"generation", absl::StrCat(checkpoint.generation)},
      {"steps", absl::StrCat(checkpoint.steps)},
  };
  checkpoint.history.WriteTo(file);
  if (const std::optional<SearchOptions>& search = checkpoint.search) {
    file.metadata["c_puct"] = fmt::format("{}", search->c_puct);
    file.metadata["first_play_reduction"] = fmt::format("{}", search->first_play_reduction);
  }
  return SealModelFile(std::move(file), kFormat);
}

absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, OpenModelFile(bytes, kFormat));
  AGON_ASSIGN_OR_RETURN(Checkpoint checkpoint, ReadMetadata(file));
  for (auto& [name, tensor] : file.tensors) {
    if (name == kScalesName) {
      checkpoint.activation_scales = std::move(tensor.values);
    } else if (name.starts_with(kOptimizerPrefix)) {
      checkpoint.optimizer[name.substr(kOptimizerPrefix.size())] = std::move(tensor);
    } else {
      checkpoint.weights[name] = std::move(tensor);
    }
  }
  AGON_RETURN_IF_ERROR(CheckTensors(checkpoint));
  return checkpoint;
}

}  // namespace agon

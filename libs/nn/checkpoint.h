#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "nn/model_file.h"
#include "nn/network.h"
#include "search/search.h"

namespace agon {

enum class Precision : uint8_t { kFp32, kInt8 };

std::string_view PrecisionName(Precision precision);

// A board-game network, with all that is needed to play with it or to train it further.
struct Checkpoint {
  std::shared_ptr<const Game> game;
  NetworkShape shape;
  TensorMap weights;
  // The optimiser's tensors. Empty before the first step.
  TensorMap optimizer;
  // For each layer, the size of one int8 step of its output. Empty for a model served in fp32.
  std::vector<float> activation_scales;
  int64_t generation = 0;
  int64_t steps = 0;
  // Only of a model that a NashConv retry trained.
  TrainingHistory history;
  // The search that it was trained and promoted with. Only c_puct and first_play_reduction are
  // kept. None if the file does not say.
  std::optional<SearchOptions> search;

  static Checkpoint Untrained(std::shared_ptr<const Game> game, const NetworkShape& shape,
                              uint64_t seed);

  // How it plays, with this many simulations a move.
  SearchOptions SearchWith(int simulations) const;

  std::vector<Layer> layers() const { return NetworkLayers(game->info(), shape); }
  Precision precision() const {
    return activation_scales.empty() ? Precision::kFp32 : Precision::kInt8;
  }
};

// One safetensors file. Equal checkpoints give equal bytes.
std::string SerializeCheckpoint(const Checkpoint& checkpoint);

// Refuses a damaged file, a newer format, other rules, misshapen tensors and non-finite numbers.
absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes);

}  // namespace agon

#include "nn/board_model.h"

#include <cmath>

#include "absl/log/absl_check.h"
#include "games/registry.h"
#include "nn/parameters.h"
#include "nn/residual_network.h"
#include "spdlog/fmt/fmt.h"

namespace agon {
namespace {

// Format 1 had one architecture.
absl::StatusOr<Graphs> GraphsOfFormat1(const TensorFile& file) {
  constexpr int kMostBlocks = 1024;
  constexpr int kMostUnits = 1 << 16;
  const Metadata& metadata = file.metadata;
  int rules_version = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "rules_version", 1, INT32_MAX, rules_version));
  AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(TextOf(metadata, "game"), rules_version));
  ResidualShape shape;
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "blocks", 0, kMostBlocks, shape.blocks));
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "channels", 1, kMostUnits, shape.channels));
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "head_channels", 1, kMostUnits, shape.head_channels));
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "hidden_units", 1, kMostUnits, shape.hidden_units));
  return Graphs{{"", ResidualNetwork(game->info(), shape)}};
}

constexpr CheckpointKind kKind = {"agon.board_game_network", "board-game checkpoint",
                                  GraphsOfFormat1};

absl::Status CheckFits(const Graph& graph, const GameInfo& game) {
  const auto has_output = [&](const char* name, int count) {
    const GraphOutput* output = graph.FindOutput(name);
    return output != nullptr && output->count == count;
  };
  const bool ownership_fits = graph.FindOutput(kOwnershipOutput) == nullptr ||
                              has_output(kOwnershipOutput, game.rows * game.columns);
  if (ownership_fits && graph.input_shape() == Shape{game.rows, game.columns, game.planes} &&
      graph.matrix_order() == MatrixOrder::kOutputsFirst && graph.gru() == kNoLayer &&
      has_output(kPolicyOutput, game.num_actions) && has_output(kValueOutput, ValueCount(game))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("its network does not fit " + game.spec);
}

absl::StatusOr<std::optional<SearchOptions>> ReadSearch(const Metadata& metadata) {
  if (!metadata.contains("c_puct")) return std::nullopt;
  SearchOptions search;
  for (const auto& [key, value] :
       {std::pair("c_puct", &search.c_puct),
        std::pair("first_play_reduction", &search.first_play_reduction)}) {
    const std::string text = TextOf(metadata, key);
    if (absl::SimpleAtof(text, value) && std::isfinite(*value) && *value >= 0) continue;
    return absl::InvalidArgumentError(absl::StrCat("bad metadata: ", key, " is ", Quote(text)));
  }
  return search;
}

}  // namespace

BoardModel BoardModel::Untrained(std::shared_ptr<const Game> game, Graph graph, uint64_t seed) {
  ABSL_CHECK_OK(CheckFits(graph, game->info()));
  BoardModel model;
  model.weights = UniformWeights(graph, seed);
  model.graph = std::move(graph);
  model.game = std::move(game);
  return model;
}

SearchOptions BoardModel::SearchWith(int simulations) const {
  SearchOptions options = search.value_or(SearchOptions());
  options.simulations = simulations;
  return options;
}

std::string SerializeBoardModel(const BoardModel& model) {
  Checkpoint checkpoint{.game = model.game->info().spec,
                        .rules_version = model.game->info().rules_version,
                        .history = model.history,
                        .details = {{"generation", absl::StrCat(model.generation)},
                                    {"steps", absl::StrCat(model.steps)}}};
  checkpoint.networks[""] = static_cast<const Network&>(model);
  for (const auto& [key, value] : model.graph.settings) {
    checkpoint.details.emplace(key, absl::StrCat(value));
  }
  if (const std::optional<SearchOptions>& search = model.search) {
    checkpoint.details["c_puct"] = fmt::format("{}", search->c_puct);
    checkpoint.details["first_play_reduction"] = fmt::format("{}", search->first_play_reduction);
  }
  return SerializeCheckpoint(std::move(checkpoint), kKind);
}

bool IsOfAnotherKind(std::string_view bytes) {
  const std::string format =
      TextOf(ParseTensorFile(bytes).value_or(TensorFile()).metadata, "format");
  return format.starts_with("agon.") && format != kKind.name;
}

absl::StatusOr<BoardModel> ParseBoardModel(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(Checkpoint checkpoint, ParseCheckpoint(bytes, kKind));
  if (checkpoint.networks.size() != 1) return absl::InvalidArgumentError("it needs one network");
  BoardModel model{std::move(checkpoint.networks.begin()->second)};
  AGON_ASSIGN_OR_RETURN(model.game, LoadGame(checkpoint.game, checkpoint.rules_version));
  AGON_RETURN_IF_ERROR(CheckFits(model.graph, model.game->info()));
  const Metadata& details = checkpoint.details;
  AGON_RETURN_IF_ERROR(ReadInteger(details, "generation", 0, INT64_MAX, model.generation));
  AGON_RETURN_IF_ERROR(ReadInteger(details, "steps", 0, INT64_MAX, model.steps));
  AGON_ASSIGN_OR_RETURN(model.search, ReadSearch(details));
  model.history = checkpoint.history;
  return model;
}

}  // namespace agon

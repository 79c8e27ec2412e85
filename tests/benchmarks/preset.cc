#include "tests/benchmarks/preset.h"

#include <algorithm>

#include "base/installation.h"
#include "games/registry.h"
#include "methods/alphazero/architecture.h"
#include "methods/methods.h"
#include "nn/cpu/calibration.h"

namespace agon {

absl::StatusOr<v1::AlphaZeroConfig> LoadPreset(const std::string& name,
                                               const std::vector<std::string>& overrides) {
  ConfigBuilder builder;
  builder.ReadFile(SharedFolder() / "configs" / (name + ".yaml"));
  for (const std::string& assignment : overrides) builder.Override(assignment);
  AGON_ASSIGN_OR_RETURN(const v1::Config config, AllMethods().ResolveNew(std::move(builder)));
  return config.alphazero();
}

absl::StatusOr<BoardModel> CalibratedModel(const v1::AlphaZeroConfig& preset, int blocks,
                                           int channels) {
  AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game, LoadGame(preset.game()));
  v1::NetworkConfig network = preset.network();
  network.set_blocks(blocks);
  network.set_channels(channels);
  AGON_ASSIGN_OR_RETURN(Graph graph, alphazero::NetworkFor(*game, network));
  BoardModel model = BoardModel::Untrained(game, std::move(graph), 1);
  AGON_ASSIGN_OR_RETURN(const QuantizationError error,
                        Calibrate(RandomPositions(*model.game, 1024, 1), model));
  if (!error.acceptable()) return absl::InternalError("the model did not quantise");
  return model;
}

v1::SelfPlayTask FirstSelfPlayTask(const v1::AlphaZeroConfig& preset) {
  v1::SelfPlayTask task;
  task.set_games(preset.self_play().games_per_task());
  *task.mutable_self_play() = preset.self_play();
  *task.mutable_search() = preset.search();
  if (preset.search().has_initial_simulations()) {
    task.mutable_search()->set_simulations(preset.search().initial_simulations());
  }
  return task;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace agon

#pragma once

#include <memory>
#include <string>

#include "nn/cpu/cpu_network.h"
#include "search/search.h"
#include "tools/cli/cli.h"

namespace agon {

inline constexpr int kMaxSimulations = 10'000'000;

struct EngineArgs {
  std::string model;
  int simulations = 600;
  bool fp32 = false;
};

void AddEngineOptions(Command& command, EngineArgs& args);

absl::StatusOr<Checkpoint> LoadBoardGameModel(const Globals& globals, const std::string& model);

// A model that searches.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Load(const Globals& globals,
                                                      const EngineArgs& args);

  Engine(const Checkpoint& model, const EngineArgs& args);

  const Game& game() const { return *game_; }

  // `state` may follow other rule options than game(), if its board and actions are the same.
  SearchResult Think(const State& state) { return SearchAlone(*game_, state, network_, options_); }

  // The return that the mover expects.
  double ExpectedReturn(const SearchResult& result) const {
    return ValueCodec(game_->info()).ToReturn(result.value);
  }

 private:
  std::shared_ptr<const Game> game_;
  CpuNetwork network_;
  SearchOptions options_;
};

}  // namespace agon

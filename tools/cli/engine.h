#pragma once

#include <memory>
#include <string>

#include "play/contestant.h"
#include "play/engine.h"
#include "tools/cli/cli.h"

namespace agon {

inline constexpr int kMaxSimulations = 10'000'000;

struct EngineArgs {
  std::string model;
  int simulations = 600;
  bool fp32 = false;
};

void AddEngineOptions(Command& command, EngineArgs& args);

absl::StatusOr<std::unique_ptr<Engine>> LoadEngine(const Globals& globals, const EngineArgs& args);
// The same for a model that has been loaded.
absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const TrainedModel& trained,
                                                   const EngineArgs& args);

}  // namespace agon

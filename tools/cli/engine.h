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
  // These two are negative, or 0, if they are not given.
  int simulations = -1;
  double seconds = 0;
  int threads = 1;
  bool fp32 = false;

  // The limits that were given.
  Effort GivenEffort() const;
};

void AddEngineOptions(Command& command, EngineArgs& args);

absl::StatusOr<std::unique_ptr<Engine>> LoadEngine(const Globals& globals, const EngineArgs& args);
// The same for a model that has been loaded.
absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const TrainedModel& trained,
                                                   const EngineArgs& args);

}  // namespace agon

#pragma once

#include "agon/v1/equilibrium.pb.h"
#include "games/gambit/game_file.h"
#include "games/registry.h"
#include "methods/nashconv/budget.h"
#include "schedule/task_handler.h"

// What the plan and the handlers agree on, beside the payloads in equilibrium.proto.
namespace agon::equilibrium {

inline constexpr const char* kTrain = "equilibrium.train";
inline constexpr const char* kExact = "equilibrium.exact";
inline constexpr const char* kGames = "equilibrium.games";

// Played by the best model, once training is over.
inline constexpr int kRecordedGames = 32;

inline bool UsesCfr(const v1::EquilibriumConfig& config) { return config.algorithm() == "cfr"; }

// CFR's steps are its iterations.
inline nashconv::Budget TrainingBudget(const v1::EquilibriumConfig& config) {
  if (UsesCfr(config)) return nashconv::Budget::Covering(config.cfr().iterations(), 1);
  return nashconv::Budget::Covering(config.ppo().total_timesteps(),
                                    config.ppo().steps_per_update());
}

// A game file's tree is in memory already, and its reader has limits of its own.
inline int64_t StateLimit(std::string_view game, int64_t max_exact_states) {
  return IsGameFile(game) ? INT32_MAX : max_exact_states;
}

// `file` is read only if `name` is a file's.
inline absl::StatusOr<std::shared_ptr<const Game>> LoadPackedGame(std::string_view name,
                                                                  std::string_view file) {
  return IsGameFile(name) ? Annotate(ParseGameFile(file), name) : LoadGame(name);
}

inline absl::StatusOr<std::shared_ptr<const Game>> LoadTaskGame(const TaskContext& context,
                                                                const v1::EquilibriumGame& game) {
  std::string file;
  if (!game.file().empty()) {
    AGON_ASSIGN_OR_RETURN(file, context.Download(game.file()));
  }
  return LoadPackedGame(game.name(), file);
}

}  // namespace agon::equilibrium

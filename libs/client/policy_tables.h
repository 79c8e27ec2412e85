#pragma once

#include "client/game_source.h"
#include "client/model_source.h"

// Policies as tables, by the names that commands take.
namespace agon {

inline constexpr const char* kUniformPolicy = "uniform";

// `policy` is "uniform", a table's file or a model. `listed` is what `game` enumerates to.
// ResourceExhausted if the model has no table.
absl::StatusOr<PolicyTable> TableOf(const ClientOptions& options, const std::string& policy,
                                    const GameSource& game, const TabularGame& listed);

// What that policy earns, and what could be earned against it. It fails as TableOf does, unless the
// model can be measured without a table.
absl::StatusOr<ExactValues> ValuesOf(const ClientOptions& options, const std::string& policy,
                                     const GameSource& game, const TabularGame& listed);

// The game that `policy` says that it plays, unless `game` names one.
absl::StatusOr<GameSource> GameOfPolicy(const ClientOptions& options, const std::string& policy,
                                        const std::string& game,
                                        const std::vector<std::string>& overrides);

// What a table's file says that it is for: a game with every option, or a game file's full path.
std::string NameForTable(const GameSource& game, const TabularGame& listed);

}  // namespace agon

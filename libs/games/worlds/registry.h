#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "games/worlds/families.h"

namespace agon {

using WorldMaker = std::function<absl::StatusOr<std::unique_ptr<World>>()>;

// Adds to the built-in worlds. Call it before any thread loads one.
void RegisterWorld(const std::string& name, WorldMaker make);

// A named matrix game's own table. Empty for any other world, and for "matrix", which has none.
std::optional<PayoffTable> DefaultTable(std::string_view name);

bool IsMatrixGame(std::string_view name);

// `table` replaces a matrix game's own.
absl::StatusOr<std::unique_ptr<World>> LoadWorld(std::string_view name,
                                                 const std::optional<PayoffTable>& table = {});

std::vector<std::string> WorldNames();

// Names a world's code, whatever its options: "pursuit/1".
std::string RulesId(const WorldInfo& info);

// The RulesId of every world that loads.
std::vector<std::string> KnownWorldRules();

}  // namespace agon

#pragma once

// The matrix games that have names.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "games/worlds/families.h"

namespace agon {

std::vector<std::string> MatrixGameNames();
bool IsMatrixGame(std::string_view name);

// A matrix game's own table. Empty for any other game, and for "matrix", which has none.
std::optional<PayoffTable> DefaultTable(std::string_view name);

// `table` replaces the game's own.
absl::StatusOr<std::unique_ptr<World>> LoadMatrixGame(std::string_view name,
                                                      const std::optional<PayoffTable>& table = {});

}  // namespace agon

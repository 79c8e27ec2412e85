#pragma once

// The worlds that Agon ships. docs/worlds.md has their rules.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "agon/world.h"

namespace agon {

enum class PursuitVariant : uint8_t { kClassic, kCapture };

// A two-player game in normal form. Agent 0 picks the row.
struct PayoffTable {
  using Matrix = std::vector<std::vector<double>>;

  std::vector<std::string> row_actions;
  std::vector<std::string> column_actions;
  Matrix row_payoffs;
  Matrix column_payoffs;
};

inline constexpr size_t kMaxMatrixActions = 20;

std::unique_ptr<World> MakePursuit(PursuitVariant variant, int agents);
absl::StatusOr<std::unique_ptr<World>> MakeMatrixGame(const PayoffTable& table,
                                                      std::vector<std::string> objectives);
std::unique_ptr<World> MakeCoins();
std::unique_ptr<World> MakeHarvest();
std::unique_ptr<World> MakeTerritory();
std::unique_ptr<World> MakeChemistry();
std::unique_ptr<World> MakeGiftRefinements();

}  // namespace agon

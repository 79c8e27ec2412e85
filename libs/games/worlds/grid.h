#pragma once

// What the grid worlds share.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agon/world.h"

namespace agon::grid {

struct Cell {
  int8_t row = 0;
  int8_t column = 0;

  static constexpr Cell At(int row, int column) {
    return {static_cast<int8_t>(row), static_cast<int8_t>(column)};
  }
  bool operator==(const Cell&) const = default;
  Cell operator+(Cell offset) const { return At(row + offset.row, column + offset.column); }
};

// Where an agent is while it is out of the game.
inline constexpr Cell kNowhere = {-100, -100};

// One bit a cell, as a part of a state.
template <size_t Cells>
class CellSet {
 public:
  void Add(int index) { bits_[index / 8] |= 1U << (index % 8); }
  bool Has(int index) const { return (bits_[index / 8] >> (index % 8) & 1) != 0; }

  // Appends `first` + index for each member.
  void Encode(int first, Features& features) const {
    for (int byte = 0; byte < std::ssize(bits_); ++byte) {
      for (int bit = 0; bits_[byte] >> bit != 0; ++bit) {
        if ((bits_[byte] >> bit & 1) != 0) features.push_back({first + 8 * byte + bit});
      }
    }
  }

 private:
  std::array<uint8_t, (Cells + 7) / 8> bits_{};
};

// Moves each agent to its target, unless that is occupied now or is another's target too.
void MoveTogether(std::span<Cell> cells, std::span<const Cell> targets);

// Compass moves: left, right, up, down and stay, and then `more`.

inline constexpr int kStay = 4;
std::vector<std::string> CompassActions(const std::vector<std::string>& more = {});
inline Cell CompassOffset(int action) {
  constexpr std::array<Cell, kStay> kOffsets = {{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}};
  return action < kStay ? kOffsets[action] : Cell{};
}

// The open 3 by 3 grid on which two agents make compass moves.
struct Yard {
  static constexpr int kCells = 9;
  std::array<Cell, 2> cells = {{{0, 1}, {2, 1}}};

  void Move(std::span<const int> actions);
  // Uses the first 2 * kCells values.
  void Encode(Features& features) const;
  // `item` is drawn where it lies on the grid.
  std::string Draw(Cell item = kNowhere) const;
};

// Moves of an agent that faces north (0), east, south or west (3).

enum Action : uint8_t {
  kWait,
  kForward,
  kBackward,
  kStrafeLeft,
  kStrafeRight,
  kTurnLeft,
  kTurnRight,
  kZap,
};

// The names of the actions before kZap, and then `more`.
std::vector<std::string> FacingActions(const std::vector<std::string>& more = {});
uint8_t Turn(uint8_t facing, int action);
// `ahead` cells forward and `right` cells to the right.
Cell Offset(int facing, int ahead, int right = 0);
Cell MoveOffset(int facing, int action);

// Removes one of `spawns` at random.
Cell DrawSpawn(std::vector<Cell>& spawns, Chance& chance);

// Whether a zap fires. Call it once a step; `timer` is the steps for which it still cannot.
bool Fire(bool wanted, uint8_t& timer, uint8_t cooldown);
void EncodeReadiness(int index, int timer, int cooldown, Features& features);

// Shows `strike` each cell that a zap reaches; it says whether that ray goes on.
template <typename Strike>
void CastZap(Cell from, int facing, int length, const Strike& strike) {
  const auto ray = [&](int right, int first, int last) {
    for (int ahead = first; ahead <= last && strike(from + Offset(facing, ahead, right));) ++ahead;
  };
  ray(0, 1, length);
  for (const int side : {-1, 1}) {
    ray(side, 1, length - 1);
    ray(side, 0, 0);
  }
}

inline std::optional<int> AgentAt(std::span<const Cell> cells, Cell cell) {
  const auto found = std::ranges::find(cells, cell);
  if (found == cells.end()) return std::nullopt;
  return found - cells.begin();
}

// A line of text a row, with agents as their numbers and other cells as `ground` gives them: # for
// a wall, * for an item, a letter for what belongs to an agent (a for 0), + for a beam, or a dot.
template <typename Ground>
std::string DrawMap(int rows, int columns, std::span<const Cell> agents, const Ground& ground) {
  std::string text;
  for (int i = 0; i < rows * columns; ++i) {
    const Cell cell = Cell::At(i / columns, i % columns);
    const std::optional<int> agent = AgentAt(agents, cell);
    text += agent ? static_cast<char>('0' + *agent) : ground(cell);
    text += cell.column + 1 < columns ? ' ' : '\n';
  }
  return text;
}

}  // namespace agon::grid

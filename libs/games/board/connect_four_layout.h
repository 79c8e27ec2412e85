#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "agon/game.h"

namespace agon {

// A Connect Four board as bit sets. A column takes rows + 1 bits, bottom first. The spare bit keeps
// lines from wrapping.
struct ConnectFourLayout {
  ConnectFourLayout(int rows, int columns) : rows(rows), columns(columns) {
    for (int column = 0; column < columns; ++column) {
      bottom |= Cell(0, column);
      board |= Column(column);
    }
  }

  uint64_t Cell(int row, int column) const { return uint64_t{1} << (column * (rows + 1) + row); }
  uint64_t Column(int column) const { return Cell(rows, column) - Cell(0, column); }

  // The lowest free cell of each column.
  uint64_t Playable(uint64_t taken) const { return (taken + bottom) & board; }

  void ListOpenColumns(uint64_t taken, std::vector<Action>& actions) const {
    actions.clear();
    const uint64_t playable = Playable(taken);
    for (int column = 0; column < columns; ++column) {
      if ((playable & Column(column)) != 0) actions.push_back(column);
    }
  }

  // The cells, taken or not, at which `stones` would have four in a row.
  uint64_t Completions(uint64_t stones) const {
    uint64_t cells = 0;
    for (const int step : {1, rows, rows + 1, rows + 2}) {
      const uint64_t two_below = (stones << step) & (stones << 2 * step);
      const uint64_t two_above = (stones >> step) & (stones >> 2 * step);
      cells |= two_below & ((stones << 3 * step) | (stones >> step));
      cells |= two_above & ((stones >> 3 * step) | (stones << step));
    }
    return cells;
  }

  // `stones` are by player.
  std::string Draw(std::span<const uint64_t> stones) const {
    std::string text;
    for (int row = rows - 1; row >= 0; --row) {
      for (int column = 0; column < columns; ++column) {
        text += " .";
        for (size_t player = 0; player < stones.size(); ++player) {
          if ((stones[player] & Cell(row, column)) != 0) text.back() = "XOV"[player];
        }
      }
      text += '\n';
    }
    for (int column = 1; column <= columns; ++column) text += " " + std::to_string(column);
    return text + '\n';
  }

  int rows;
  int columns;
  uint64_t bottom = 0;
  uint64_t board = 0;
};

}  // namespace agon

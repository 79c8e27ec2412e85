#include "games/board/square_symmetries.h"

namespace agon {

std::vector<Symmetry> SquareSymmetries(int size, int num_actions) {
  std::vector<Symmetry> symmetries;
  for (int flips = 1; flips < 8; ++flips) {
    Symmetry& symmetry = symmetries.emplace_back();
    for (int cell = 0; cell < size * size; ++cell) {
      int row = cell / size;
      int column = cell % size;
      if ((flips & 1) != 0) column = size - 1 - column;
      if ((flips & 2) != 0) row = size - 1 - row;
      symmetry.cells.push_back((flips & 4) != 0 ? column * size + row : row * size + column);
    }
    symmetry.actions = symmetry.cells;
    for (Action action = size * size; action < num_actions; ++action) {
      symmetry.actions.push_back(action);
    }
  }
  return symmetries;
}

}  // namespace agon

#pragma once

#include <bit>
#include <vector>

#include "games/hidden/phantom.h"

namespace agon::phantom {

// Where a player's slots are. A decision's own come first, and then those of each later decision
// with all that follows it, so every subtree is contiguous. Its shape depends only on the player's
// stones and on those that it has found, and not on their order.
class Layout {
 public:
  static constexpr int32_t kNoShape = -1;

  // The decision that follows a try.
  struct Child {
    int32_t shape = kNoShape;  // None if that cannot happen, or the game ends first.
    int32_t offset = 0;        // From the parent's first slot.
  };

  struct Try {
    int32_t slot = 0;  // From the decision's first.
    Child placed;
    Child found;
  };

  struct Shape {
    CellSet stones = 0;
    CellSet found = 0;
    int32_t actions = 0;
    // Those of the whole subtree.
    int32_t slots = 0;
    int32_t decisions = 0;
    std::array<Try, kPhantomCells> tries{};  // By cell.

    CellSet untried() const { return kAllPhantomCells & ~(stones | found); }
  };

  // One for each player.
  static std::array<Layout, 2> Of(const PhantomRules& rules);

  // Its offset is from slot 0.
  Child root() const { return {.shape = root_, .offset = 1}; }
  const Shape& operator[](int32_t shape) const { return shapes_[shape]; }

 private:
  // Both are indexed by what the player knows.
  int32_t AddShape(CellSet stones, CellSet found, const std::vector<bool>& decides,
                   std::vector<int32_t>& shape_of);

  std::vector<Shape> shapes_;
  int32_t root_ = 0;
};

// Calls `visit` with each cell of a set, from the lowest.
template <typename Visit>
void ForEachCell(CellSet cells, const Visit& visit) {
  for (; cells != 0; cells &= cells - 1) visit(static_cast<Action>(std::countr_zero(cells)));
}

}  // namespace agon::phantom

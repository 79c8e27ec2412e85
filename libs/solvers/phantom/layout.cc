#include "solvers/phantom/layout.h"

namespace agon::phantom {
namespace {

constexpr size_t kKnowledgeCount = size_t{1} << (2 * kPhantomCells);

size_t KnowledgeIndex(CellSet stones, CellSet found) { return stones << kPhantomCells | found; }

// Finds what each player can know when it has to decide, by playing out every position once.
class Survey {
 public:
  explicit Survey(const PhantomRules& rules) : rules_(rules) {
    for (CellSet cells = 1; cells <= kAllPhantomCells; ++cells) {
      in_base_5_[cells] = 5 * in_base_5_[cells >> 1] + (cells & 1);
    }
    Visit({}, /*mover=*/0);
  }

  const std::vector<bool>& decides(Player player) const { return decides_[player]; }

 private:
  struct Position {
    std::array<CellSet, 2> stones{};
    std::array<CellSet, 2> found{};
  };

  // A cell is empty, or has a stone of either player that is hidden or found.
  size_t IndexOf(const Position& at, Player mover) const {
    const size_t cells = in_base_5_[at.stones[0]] + in_base_5_[at.found[1]] +
                         3 * in_base_5_[at.stones[1]] + in_base_5_[at.found[0]];
    return 2 * cells + mover;
  }

  void Visit(const Position& at, Player mover) {
    if (visited_[IndexOf(at, mover)]) return;
    visited_[IndexOf(at, mover)] = true;
    decides_[mover][KnowledgeIndex(at.stones[mover], at.found[mover])] = true;
    ForEachCell(kAllPhantomCells & ~(at.stones[mover] | at.found[mover]), [&](Action cell) {
      Position next = at;
      const bool finds = Has(at.stones[1 - mover], cell);
      (finds ? next.found : next.stones)[mover] |= SetOf(cell);
      const bool ends = rules_.wins[mover][next.stones[mover]] ||
                        (next.stones[0] | next.stones[1]) == kAllPhantomCells;
      if (!ends) Visit(next, finds && !rules_.abrupt ? mover : 1 - mover);
    });
  }

  static constexpr size_t kBoards = 1'953'125;  // 5 to the power of kPhantomCells.

  const PhantomRules& rules_;
  std::array<size_t, kAllPhantomCells + 1> in_base_5_{};
  std::vector<bool> visited_ = std::vector<bool>(2 * kBoards);
  std::array<std::vector<bool>, 2> decides_ = {std::vector<bool>(kKnowledgeCount),
                                               std::vector<bool>(kKnowledgeCount)};
};

}  // namespace

std::array<Layout, 2> Layout::Of(const PhantomRules& rules) {
  const Survey survey(rules);
  std::array<Layout, 2> layouts;
  for (const Player player : {0, 1}) {
    std::vector<int32_t> shape_of(kKnowledgeCount, kNoShape);
    layouts[player].root_ = layouts[player].AddShape(0, 0, survey.decides(player), shape_of);
  }
  return layouts;
}

int32_t Layout::AddShape(CellSet stones, CellSet found, const std::vector<bool>& decides,
                         std::vector<int32_t>& shape_of) {
  const size_t knowledge = KnowledgeIndex(stones, found);
  if (!decides[knowledge] || shape_of[knowledge] != kNoShape) return shape_of[knowledge];
  Shape shape{.stones = stones, .found = found, .decisions = 1};
  shape.slots = std::popcount(shape.untried());
  const auto append = [&](int32_t child) {
    const Child appended{.shape = child, .offset = shape.slots};
    if (child == kNoShape) return appended;
    shape.slots += shapes_[child].slots;
    shape.decisions += shapes_[child].decisions;
    return appended;
  };
  ForEachCell(shape.untried(), [&](Action cell) {
    Try& attempt = shape.tries[cell];
    attempt.slot = shape.actions++;
    attempt.placed = append(AddShape(stones | SetOf(cell), found, decides, shape_of));
    attempt.found = append(AddShape(stones, found | SetOf(cell), decides, shape_of));
  });
  shape_of[knowledge] = static_cast<int32_t>(shapes_.size());
  shapes_.push_back(shape);
  return shape_of[knowledge];
}

}  // namespace agon::phantom

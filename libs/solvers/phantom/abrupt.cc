// This walks the responder's own tree. At each of its decisions, all that matters of the other's
// history is the set of cells that it has tried: those that hold the responder's stones were found,
// and the rest are its own. Histories with the same set have subtrees of the same shape, so their
// stretches of the plan are added up into one.

#include "solvers/phantom/products.h"

namespace agon::phantom {
namespace {

// The other's histories that have tried one set of cells.
struct Belief {
  CellSet tried = 0;
  int32_t shape = 0;  // Of their next decision.
  double reach = 0;
  const double* subtree = nullptr;  // The sum of their plans from there on.
};
using Beliefs = std::vector<Belief>;

class AbruptWalk {
 public:
  explicit AbruptWalk(const Product& product)
      : product_(product),
        own_wins_(product.rules.wins[product.responder]),
        other_wins_(product.rules.wins[1 - product.responder]) {
    place_of_.fill(kNoPlace);
  }

  void Run() {
    const auto [shape, first] = product_.other_layout.root();
    const Belief start{.shape = shape, .reach = 1, .subtree = &product_.other_plan[first]};
    Beliefs beliefs;
    if (product_.responder == 0) {
      beliefs = {start};
    } else {
      OtherTries(start, /*own_stones=*/0, beliefs);
      Close(beliefs);
    }
    const Layout::Child root = product_.own_layout.root();
    Decide(product_.own_layout[root.shape], root.offset, beliefs, /*depth=*/0);
  }

 private:
  static constexpr int kNoPlace = -1;

  void Decide(const Layout::Shape& shape, int32_t first, const Beliefs& beliefs, int depth) {
    Beliefs& next = beliefs_[depth];
    const auto go_on = [&](const Layout::Child& child) {
      if (next.empty()) return;
      Close(next);
      Decide(product_.own_layout[child.shape], first + child.offset, next, depth + 1);
      next.clear();
    };
    ForEachCell(shape.untried(), [&](Action cell) {
      const Layout::Try& attempt = shape.tries[cell];
      const CellSet with_stone = shape.stones | SetOf(cell);
      double utility = 0;
      for (const Belief& belief : beliefs) {
        if (Has(belief.tried, cell)) continue;
        if (own_wins_[with_stone]) {
          utility += belief.reach;
        } else if ((with_stone | belief.tried) != kAllPhantomCells) {
          utility -= OtherTries(belief, with_stone, next);
        }
      }
      go_on(attempt.placed);
      for (const Belief& belief : beliefs) {
        if (Has(belief.tried, cell)) utility -= OtherTries(belief, shape.stones, next);
      }
      go_on(attempt.found);
      product_.utilities[first + attempt.slot] = utility;
    });
  }

  // Adds the histories that go on to `next`, and returns the reach of those that win.
  double OtherTries(const Belief& belief, CellSet own_stones, Beliefs& next) {
    const Layout::Shape& shape = product_.other_layout[belief.shape];
    double winning_reach = 0;
    ForEachCell(shape.untried(), [&](Action cell) {
      const Layout::Try& attempt = shape.tries[cell];
      const double reach = belief.subtree[attempt.slot];
      if (reach == 0) return;
      const bool finds = Has(own_stones, cell);
      const CellSet tried = belief.tried | SetOf(cell);
      if (!finds && other_wins_[shape.stones | SetOf(cell)]) {
        winning_reach += reach;
      } else if ((own_stones | tried) != kAllPhantomCells) {
        const Layout::Child& child = finds ? attempt.found : attempt.placed;
        Merge({tried, child.shape, reach, belief.subtree + child.offset}, next);
      }
    });
    return winning_reach;
  }

  void Merge(const Belief& more, Beliefs& beliefs) {
    int& place = place_of_[more.tried];
    if (place == kNoPlace) {
      place = static_cast<int>(beliefs.size());
      beliefs.push_back(more);
      return;
    }
    Belief& belief = beliefs[place];
    belief.reach += more.reach;
    if (more.shape == Layout::kNoShape) return;
    const size_t slots = product_.other_layout[more.shape].slots;
    std::vector<double>& sum = sums_[more.tried];
    if (sum.size() < slots) sum = std::vector<double>(slots);
    for (size_t i = 0; i < slots; ++i) sum[i] = belief.subtree[i] + more.subtree[i];
    belief.subtree = sum.data();
  }

  // Ends the merging into `beliefs`.
  void Close(const Beliefs& beliefs) {
    for (const Belief& belief : beliefs) place_of_[belief.tried] = kNoPlace;
  }

  const Product& product_;
  const std::array<bool, kAllPhantomCells + 1>& own_wins_;
  const std::array<bool, kAllPhantomCells + 1>& other_wins_;
  std::array<Beliefs, kPhantomCells> beliefs_;  // By depth.
  // These are by the set of cells tried. Sets of different sizes belong to different depths.
  std::array<int, kAllPhantomCells + 1> place_of_{};
  std::array<std::vector<double>, kAllPhantomCells + 1> sums_;
};

}  // namespace

void MultiplyAbrupt(const Product& product) { AbruptWalk(product).Run(); }

}  // namespace agon::phantom

// Once the order in which stones were placed is fixed, the two players' failed tries are
// independent. So this walks the ordinary game's tree, and carries for each player the list of its
// own histories that fit. At a win, the sum of the other's plan over its list is credited to each
// history in the responder's.

#include "solvers/phantom/products.h"

namespace agon::phantom {
namespace {

// One history of one player's, at the end of a turn or during one.
struct History {
  int32_t last_slot = 0;
  Layout::Child next;  // Its offset is from slot 0.
};
using Histories = std::vector<History>;

class ClassicalWalk {
 public:
  explicit ClassicalWalk(const Product& product) : product_(product) {}

  void Run() {
    const Histories own = {{.next = product_.own_layout.root()}};
    const Histories other = {{.next = product_.other_layout.root()}};
    if (product_.responder == 0) {
      ResponderMoves({}, own, other, /*other_reach=*/1);
    } else {
      OtherMoves({}, own, other);
    }
  }

 private:
  struct Board {
    CellSet own = 0;
    CellSet other = 0;
    int stones = 0;

    CellSet empty() const { return kAllPhantomCells & ~(own | other); }
  };

  // The histories that start a turn, and all that follow from them by finding `hidden` stones.
  static void AddFailures(const Layout& layout, const Histories& at_start, CellSet hidden,
                          Histories& in_turn) {
    in_turn = at_start;
    for (size_t i = 0; i < in_turn.size(); ++i) {
      const auto [shape_index, first] = in_turn[i].next;
      const Layout::Shape& shape = layout[shape_index];
      ForEachCell(hidden & ~shape.found, [&](Action cell) {
        const Layout::Try& attempt = shape.tries[cell];
        in_turn.push_back(
            {first + attempt.slot, {attempt.found.shape, first + attempt.found.offset}});
      });
    }
  }

  static void Place(const Layout& layout, const Histories& in_turn, Action cell, Histories& after) {
    after.resize(in_turn.size());
    for (size_t i = 0; i < in_turn.size(); ++i) {
      const auto [shape, first] = in_turn[i].next;
      const Layout::Try& attempt = layout[shape].tries[cell];
      after[i] = {first + attempt.slot, {attempt.placed.shape, first + attempt.placed.offset}};
    }
  }

  void ResponderMoves(const Board& board, const Histories& own, const Histories& other,
                      double other_reach) {
    Histories& in_turn = in_turn_[board.stones];
    Histories& after = after_turn_[board.stones];
    AddFailures(product_.own_layout, own, board.other, in_turn);
    ForEachCell(board.empty(), [&](Action cell) {
      const Board next = {board.own | SetOf(cell), board.other, board.stones + 1};
      const bool wins = product_.rules.wins[product_.responder][next.own];
      if (!wins && next.empty() == 0) return;
      Place(product_.own_layout, in_turn, cell, after);
      const double utility = wins ? other_reach : OtherMoves(next, after, other);
      if (utility == 0) return;
      for (const History& history : after) product_.utilities[history.last_slot] += utility;
    });
  }

  // Returns the responder's utility from the games that end with this turn.
  double OtherMoves(const Board& board, const Histories& own, const Histories& other) {
    Histories& in_turn = in_turn_[board.stones];
    Histories& after = after_turn_[board.stones];
    AddFailures(product_.other_layout, other, board.own, in_turn);
    double utility = 0;
    ForEachCell(board.empty(), [&](Action cell) {
      const Board next = {board.own, board.other | SetOf(cell), board.stones + 1};
      const bool wins = product_.rules.wins[1 - product_.responder][next.other];
      if (!wins && next.empty() == 0) return;
      Place(product_.other_layout, in_turn, cell, after);
      double reach = 0;
      for (const History& history : after) reach += product_.other_plan[history.last_slot];
      if (wins) {
        utility -= reach;
      } else if (reach > 0) {
        ResponderMoves(next, own, after, reach);
      }
    });
    return utility;
  }

  const Product& product_;
  // The mover's, by the number of stones on the board.
  std::array<Histories, kPhantomCells> in_turn_;
  std::array<Histories, kPhantomCells> after_turn_;
};

}  // namespace

void MultiplyClassical(const Product& product) { ClassicalWalk(product).Run(); }

}  // namespace agon::phantom

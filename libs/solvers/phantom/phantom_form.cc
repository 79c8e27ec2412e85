#include "solvers/phantom/phantom_form.h"

#include <algorithm>

#include "solvers/phantom/products.h"
#include "solvers/sequence_form.h"

namespace agon {
namespace {

using phantom::Layout;
using View = PhantomState::View;

// Calls `visit` with the view, first slot and parent sequence of each decision from `at` on.
template <typename Visit>
void WalkDecisions(const Layout& layout, Layout::Child at, const View& view, int32_t parent,
                   const Visit& visit) {
  visit(view, at.offset, parent);
  const Layout::Shape& shape = layout[at.shape];
  phantom::ForEachCell(shape.untried(), [&](Action cell) {
    const Layout::Try& attempt = shape.tries[cell];
    for (const bool finds : {false, true}) {
      const Layout::Child& child = finds ? attempt.found : attempt.placed;
      if (child.shape == Layout::kNoShape) continue;
      View next = view;
      next.Add(cell, finds);
      WalkDecisions(layout, {child.shape, at.offset + child.offset}, next, at.offset + attempt.slot,
                    visit);
    }
  });
}

class PhantomForm final : public SequenceForm {
 public:
  explicit PhantomForm(std::shared_ptr<const PhantomGame> game)
      : game_(std::move(game)), layouts_(Layout::Of(game_->rules())) {
    for (const Player player : {0, 1}) {
      const Layout& layout = layouts_[player];
      const Layout::Shape& whole = layout[layout.root().shape];
      slot_starts_[player].reserve(whole.decisions + 1);
      parents_[player].reserve(whole.decisions);
      WalkDecisions(layout, layout.root(), {}, 0, [&](const View&, int32_t first, int32_t parent) {
        slot_starts_[player].push_back(first);
        parents_[player].push_back(parent);
      });
      slot_starts_[player].push_back(layout.root().offset + whole.slots);
    }
  }

  std::shared_ptr<const Game> game() const override { return game_; }
  int players() const override { return 2; }
  int64_t states() const override { return std::ssize(parents_[0]) + std::ssize(parents_[1]); }
  std::span<const int32_t> SlotStarts(Player player) const override { return slot_starts_[player]; }
  std::span<const int32_t> Parents(Player player) const override { return parents_[player]; }

  void ForEachDecision(Player player,
                       absl::FunctionRef<void(const Decision&)> visit) const override {
    PhantomState position(game_->info(), game_->rules());
    std::vector<Action> legal;
    const Layout& layout = layouts_[player];
    WalkDecisions(layout, layout.root(), {}, 0, [&](const View& view, int32_t first, int32_t) {
      position.Imagine(player, view);
      position.LegalActions(legal);
      visit({player, position.InformationState(player), legal, first, &position});
    });
  }

  std::optional<SlotRange> Find(Player player, std::string_view key) const override {
    const std::optional<View> view = PhantomState::ParseView(player, key);
    if (!view) return std::nullopt;
    const Layout& layout = layouts_[player];
    Layout::Child at = layout.root();
    for (const Action cell : std::span(view->cells_tried).first(view->tries)) {
      const Layout::Try& attempt = layout[at.shape].tries[cell];
      const Layout::Child& child = Has(view->found, cell) ? attempt.found : attempt.placed;
      if (child.shape == Layout::kNoShape) return std::nullopt;
      at = {child.shape, at.offset + child.offset};
    }
    return SlotRange{at.offset, layout[at.shape].actions};
  }

  void Utilities(Player player, const Plans& plans, std::span<double> utilities) const override {
    std::ranges::fill(utilities, 0);
    const auto multiply =
        game_->rules().abrupt ? phantom::MultiplyAbrupt : phantom::MultiplyClassical;
    multiply({game_->rules(), player, layouts_[player], layouts_[1 - player], plans[1 - player],
              utilities});
  }

 private:
  std::shared_ptr<const PhantomGame> game_;
  std::array<Layout, 2> layouts_;
  std::array<std::vector<int32_t>, 2> slot_starts_;
  std::array<std::vector<int32_t>, 2> parents_;
};

}  // namespace

std::unique_ptr<TabularGame> MakePhantomForm(std::shared_ptr<const PhantomGame> game) {
  return std::make_unique<PhantomForm>(std::move(game));
}

}  // namespace agon

#include "games/hidden/phantom.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "agon/rng.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr int kSide = 3;
constexpr std::array<std::string_view, 2> kKeyPrefixes = {"x:", "o:"};
// A cell's own stone, the other's stone that was found, and which try it was.
constexpr int kPlanes = 2 + kPhantomCells;

// Each octal digit is a row.
constexpr std::array<CellSet, 8> kLines = {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124};
constexpr CellSet kTopRow = 0007;
constexpr CellSet kBottomRow = 0700;
constexpr CellSet kLeftColumn = 0111;
constexpr CellSet kRightColumn = 0444;

bool HasLine(Player /*player*/, CellSet stones) {
  return std::ranges::any_of(kLines, [&](CellSet line) { return (stones & line) == line; });
}

// (r, c) touches (r, c ± 1), (r ± 1, c), (r − 1, c + 1) and (r + 1, c − 1).
CellSet HexNeighbours(CellSet cells) {
  const CellSet to_right = (cells & ~kRightColumn) << 1;
  const CellSet to_left = (cells & ~kLeftColumn) >> 1;
  return to_right | to_left | (cells | to_right) >> kSide | (cells | to_left) << kSide;
}

bool JoinsItsSides(Player player, CellSet stones) {
  CellSet reached = stones & (player == 0 ? kTopRow : kLeftColumn);
  for (int step = 0; step < kPhantomCells; ++step) reached |= HexNeighbours(reached) & stones;
  return (reached & (player == 0 ? kBottomRow : kRightColumn)) != 0;
}

void AppendCell(Action cell, char first_column, std::string& text) {
  text += static_cast<char>(first_column + cell % kSide);
  text += static_cast<char>('1' + cell / kSide);
}

std::string DrawBoard(const std::array<CellSet, 2>& stones) {
  std::string text = "  a b c";
  for (Action cell = 0; cell < kPhantomCells; ++cell) {
    if (cell % kSide == 0) absl::StrAppend(&text, "\n", cell / kSide + 1);
    if (Has(stones[0], cell)) {
      text += " X";
    } else {
      text += Has(stones[1], cell) ? " O" : " .";
    }
  }
  return text + '\n';
}

absl::StatusOr<std::unique_ptr<Game>> MakePhantomGame(RuleOptions& options,
                                                      bool (*wins)(Player, CellSet),
                                                      std::string_view win_reason) {
  PhantomRules rules{.abrupt = options.Integer("abrupt", 0, 0, 1) == 1, .win_reason = win_reason};
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  for (const Player player : {0, 1}) {
    for (CellSet stones = 0; stones <= kAllPhantomCells; ++stones) {
      rules.wins[player][stones] = wins(player, stones);
    }
  }
  return std::make_unique<PhantomGame>(GameInfo{.spec = std::move(spec),
                                                .rules_version = kYieldingRulesVersion,
                                                .num_actions = kPhantomCells,
                                                .move_cap = 2 * kPhantomCells,
                                                .rows = kSide,
                                                .columns = kSide,
                                                .planes = kPlanes,
                                                .hidden_information = true},
                                       rules);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakePhantomTicTacToe(RuleOptions& options) {
  return MakePhantomGame(options, HasLine, "three_in_a_row");
}

absl::StatusOr<std::unique_ptr<Game>> MakeDarkHex(RuleOptions& options) {
  return MakePhantomGame(options, JoinsItsSides, "connection");
}

void PhantomState::View::Add(Action cell, bool finds_a_stone) {
  (finds_a_stone ? found : stones) |= SetOf(cell);
  cells_tried[tries++] = static_cast<uint8_t>(cell);
}

void PhantomState::Imagine(Player mover, const View& view) {
  mover_ = mover;
  views_[mover] = view;
  views_[1 - mover] = {.stones = view.found};
}

void PhantomState::LegalActions(std::vector<Action>& actions) const {
  actions.clear();
  for (Action cell = 0; cell < kPhantomCells; ++cell) {
    if (!Has(views_[mover_].tried(), cell)) actions.push_back(cell);
  }
}

std::string PhantomState::ToString() const {
  return DrawBoard({views_[0].stones, views_[1].stones});
}

std::string PhantomState::Observation(Player player) const {
  const View& view = views_[player];
  std::array<CellSet, 2> known{};
  known[player] = view.stones;
  known[1 - player] = view.found;
  std::string text = DrawBoard(known);
  if (view.tries > 0 && Has(view.found, view.cells_tried[view.tries - 1])) {
    AppendCell(view.cells_tried[view.tries - 1], 'a', text);
    text += " was taken\n";
  }
  return text;
}

std::string PhantomState::InformationState(Player player) const {
  const View& view = views_[player];
  std::string key(kKeyPrefixes[player]);
  for (const Action cell : std::span(view.cells_tried).first(view.tries)) {
    AppendCell(cell, Has(view.found, cell) ? 'A' : 'a', key);
  }
  return key;
}

std::optional<PhantomState::View> PhantomState::ParseView(Player player, std::string_view key) {
  if (!absl::ConsumePrefix(&key, kKeyPrefixes[player]) || key.size() % 2 != 0) return std::nullopt;
  View view;
  for (; !key.empty(); key.remove_prefix(2)) {
    const bool found = key[0] < 'a';
    const int column = key[0] - (found ? 'A' : 'a');
    const int row = key[1] - '1';
    if (std::min(row, column) < 0 || std::max(row, column) >= kSide) return std::nullopt;
    if (Has(view.tried(), row * kSide + column)) return std::nullopt;
    view.Add(row * kSide + column, found);
  }
  return view;
}

void PhantomState::Encode(std::span<uint8_t> encoding) const {
  std::ranges::fill(encoding, 0);
  const View& view = views_[mover_];
  for (int i = 0; i < view.tries; ++i) {
    const Action cell = view.cells_tried[i];
    encoding[cell * kPlanes + (Has(view.found, cell) ? 1 : 0)] = 1;
    encoding[cell * kPlanes + 2 + i] = 1;
  }
}

uint64_t PhantomState::Hash() const {
  const View& view = views_[mover_];
  uint64_t hash = Mix(view.found + 1);
  for (const Action cell : std::span(view.cells_tried).first(view.tries)) hash = Mix(hash + cell);
  return hash;
}

void PhantomState::Apply(Action action) {
  const bool finds_a_stone = Has(views_[1 - mover_].stones, action);
  views_[mover_].Add(action, finds_a_stone);
  if (!finds_a_stone || rules_->abrupt) mover_ = 1 - mover_;
}

std::optional<Outcome> PhantomState::OutcomeByRules() const {
  for (const Player player : {0, 1}) {
    if (rules_->wins[player][views_[player].stones]) return Outcome{player, rules_->win_reason};
  }
  if ((views_[0].stones | views_[1].stones) != kAllPhantomCells) return std::nullopt;
  return Outcome{kNobody, "board_full"};
}

std::unique_ptr<State> PhantomGame::NewState() const {
  return std::make_unique<PhantomState>(info(), rules_);
}

std::string PhantomGame::ActionName(Action action) const {
  std::string name;
  AppendCell(action, 'a', name);
  return name;
}

}  // namespace agon

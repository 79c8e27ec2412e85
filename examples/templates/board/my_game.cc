// A board game to start from: players take turns to mark a cell of a strip, and whoever completes
// three marks in a row wins. <agon/game.h> says what each function must do.

#include <agon/plugin.h>

namespace {

constexpr int kMostCells = 26;

class Position final : public agon::CopyableState<Position> {
 public:
  explicit Position(int cells) : CopyableState(/*move_cap=*/cells), cells_(cells) {}

  agon::Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<agon::Action>& actions) const override {
    actions.clear();
    for (int cell = 0; cell < cells_; ++cell) {
      if (!Marked(cell)) actions.push_back(cell);
    }
  }

  // The network's input. Here the marks belong to nobody. Where pieces have owners, show the
  // mover's in the first plane. A plane of ones tells the board from what lies beyond its edge.
  void Encode(std::span<uint8_t> encoding) const override {
    auto value = encoding.begin();
    for (int cell = 0; cell < cells_; ++cell) {
      *value++ = static_cast<uint8_t>(Marked(cell));
      *value++ = 1;
    }
  }

  uint64_t Hash() const override { return agon::Mix(marks_ + 1); }

  std::string ToString() const override {
    std::string names;
    std::string marks;
    for (int cell = 0; cell < cells_; ++cell) {
      names += {static_cast<char>('a' + cell), ' '};
      marks += Marked(cell) ? "X " : ". ";
    }
    return names + '\n' + marks + '\n';
  }

 private:
  bool Marked(int cell) const { return (marks_ >> cell & 1) != 0; }

  void Apply(agon::Action cell) override { marks_ |= 1U << cell; }

  std::optional<agon::Outcome> OutcomeByRules() const override {
    if ((marks_ & marks_ >> 1 & marks_ >> 2) == 0) return std::nullopt;
    return agon::Outcome{.winner = 1 - mover(), .end_reason = "three_in_a_row"};
  }

  int cells_;
  uint32_t marks_ = 0;
};

class Rules final : public agon::Game {
 public:
  using Game::Game;

  std::unique_ptr<agon::State> NewState() const override {
    return std::make_unique<Position>(info().columns);
  }

  std::string ActionName(agon::Action cell) const override {
    return {static_cast<char>('a' + cell)};
  }
};

std::unique_ptr<agon::Game> MakeGame(agon::GameOptions& options) {
  const int cells = options.Integer("cells", /*fallback=*/15, /*min=*/3, kMostCells);
  std::vector<int> mirrored(cells);
  for (int cell = 0; cell < cells; ++cell) mirrored[cell] = cells - 1 - cell;
  return std::make_unique<Rules>(agon::GameInfo{
      .spec = options.Spec(),
      .rules_version = 1,  // Raise it when the rules or the encoding change.
      .num_actions = cells,
      .move_cap = cells,
      .rows = 1,
      .columns = cells,
      .planes = 2,
      .symmetries = {{.cells = mirrored, .actions = mirrored}},  // These are optional.
  });
}

}  // namespace

AGON_PLUGIN(registry) { registry.AddGame("my_game", MakeGame); }

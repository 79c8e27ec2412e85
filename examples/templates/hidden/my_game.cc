// A game with hidden information. Both players stake 1, and the first draws a card, which wins if
// it is high. It may show the card or raise the stakes to 2. After a raise, the second player, who
// has not seen the card, folds or calls.

#include <agon/plugin.h>

#include <algorithm>

namespace {

// Chance's actions follow the players'.
enum : uint8_t { kShow, kRaise, kFold, kCall, kLow, kHigh };
constexpr std::array<const char*, 6> kNames = {"show", "raise", "fold", "call", "low", "high"};

class Position final : public agon::CopyableState<Position> {
 public:
  explicit Position(const agon::GameInfo& info) : CopyableState(info) {}

  agon::Player mover() const override { return history_.empty() ? agon::kChance : moves_played(); }

  // They must be the same wherever the mover's information state is.
  void LegalActions(std::vector<agon::Action>& actions) const override {
    if (history_.empty()) {
      actions = {kLow, kHigh};
    } else if (mover() == 0) {
      actions = {kShow, kRaise};
    } else {
      actions = {kFold, kCall};
    }
  }

  agon::PerPlayer<double> Returns() const override {
    const double stake = history_.back() == kCall ? 2 : 1;
    const double first = Winner() == 0 ? stake : -stake;
    return {first, -first};
  }

  // All that the player has seen and done, and nothing more. Policy tables use it as their key.
  std::string InformationState(agon::Player player) const override {
    std::string key;
    for (size_t i = 0; i < history_.size(); ++i) {
      const bool hidden = i == 0 && player == 1;
      key += std::string(i == 0 ? "" : " ") + (hidden ? "?" : kNames[history_[i]]);
    }
    return key;
  }

  // What a person in that seat is shown.
  std::string Observation(agon::Player player) const override {
    return "So far: " + InformationState(player) + "\n";
  }

  // The first player happens to see everything.
  std::string ToString() const override { return Observation(0); }

  // The network's input. It may show only what the mover knows.
  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    if (mover() == 0) encoding[history_[0] - kLow] = 1;
  }

  uint64_t Hash() const override {
    uint64_t hash = 1;
    for (const agon::Action action : history_) hash = agon::Mix(hash + action);
    return hash;
  }

 private:
  agon::Player Winner() const { return history_.back() == kFold || history_[0] == kHigh ? 0 : 1; }

  void Apply(agon::Action action) override { history_.push_back(action); }

  std::optional<agon::Outcome> OutcomeByRules() const override {
    if (moves_played() == 0 || history_.back() == kRaise) return std::nullopt;
    return agon::Outcome{Winner(), history_.back() == kFold ? "fold" : "showdown"};
  }

  std::vector<agon::Action> history_;
};

class Rules final : public agon::Game {
 public:
  using Game::Game;

  std::unique_ptr<agon::State> NewState() const override {
    return std::make_unique<Position>(info());
  }

  std::string ActionName(agon::Action action) const override { return kNames[action]; }
};

std::unique_ptr<agon::Game> MakeGame(agon::GameOptions& options) {
  return std::make_unique<Rules>(agon::GameInfo{
      .spec = options.Spec(),
      .rules_version = 1,  // Raise it when the rules, the keys or the encoding change.
      .num_actions = kLow,
      .move_cap = 2,
      .rows = 1,
      .columns = 1,
      .planes = 2,
      .num_chance_actions = 2,
      .payoffs = agon::Payoffs{.min = -2, .max = 2, .zero_sum = true},
      .hidden_information = true,
  });
}

}  // namespace

AGON_PLUGIN(registry) { registry.AddGame("my_game", MakeGame); }

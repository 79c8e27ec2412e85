// A game with a die, three players and payoffs of its own. In each of two rounds, every player
// takes two points or rolls. A 1 loses all that the player has, and another face is added to it. A
// player's return is its points.

#include <agon/plugin.h>

#include <algorithm>

namespace {

constexpr int kPlayers = 3;
constexpr int kRounds = 2;
constexpr int kSides = 6;
constexpr int kSafePoints = 2;
// The faces follow the players' actions.
enum : uint8_t { kTake, kRoll, kFirstFace };

class Position final : public agon::CopyableState<Position> {
 public:
  explicit Position(const agon::GameInfo& info) : CopyableState(info) {}

  agon::Player mover() const override { return rolling_ ? agon::kChance : player(); }

  void LegalActions(std::vector<agon::Action>& actions) const override {
    actions.clear();
    const int end = rolling_ ? kFirstFace + kSides : kFirstFace;
    for (int action = rolling_ ? kFirstFace : kTake; action < end; ++action) {
      actions.push_back(action);
    }
  }

  agon::PerPlayer<double> Returns() const override {
    agon::PerPlayer<double> returns{};
    std::ranges::copy(points_, returns.begin());
    return returns;
  }

  agon::PerPlayer<float> AllScores() const override {
    agon::PerPlayer<float> scores{};
    std::ranges::copy(points_, scores.begin());
    return scores;
  }

  // Each player's points, from the mover on, and then the turns that have been taken.
  void Encode(std::span<uint8_t> encoding) const override {
    for (int i = 0; i < kPlayers; ++i) encoding[i] = points_[(player() + i) % kPlayers];
    encoding[kPlayers] = turns_;
  }

  uint64_t Hash() const override {
    uint64_t hash = turns_ + 1;
    for (const uint8_t points : points_) hash = agon::Mix(hash) + points;
    return agon::Mix(hash);
  }

  std::string ToString() const override {
    std::string text = "points:";
    for (const uint8_t points : points_) text += " " + std::to_string(points);
    return text + "\n";
  }

 private:
  agon::Player player() const { return turns_ % kPlayers; }

  void Apply(agon::Action action) override {
    rolling_ = action == kRoll;
    if (rolling_) return;
    uint8_t& points = points_[player()];
    const int face = action - kFirstFace + 1;
    if (action == kTake) {
      points += kSafePoints;
    } else {
      points = face == 1 ? 0 : points + face;
    }
    ++turns_;
  }

  // Nobody is named the winner: the returns say it all.
  std::optional<agon::Outcome> OutcomeByRules() const override {
    if (turns_ < kPlayers * kRounds) return std::nullopt;
    return agon::Outcome{.end_reason = "last_round"};
  }

  std::array<uint8_t, kPlayers> points_{};
  uint8_t turns_ = 0;
  bool rolling_ = false;
};

class Rules final : public agon::Game {
 public:
  using Game::Game;

  std::unique_ptr<agon::State> NewState() const override {
    return std::make_unique<Position>(info());
  }

  std::string ActionName(agon::Action action) const override {
    if (action >= kFirstFace) return std::to_string(action - kFirstFace + 1);
    return action == kTake ? "take" : "roll";
  }
};

std::unique_ptr<agon::Game> MakeGame(agon::GameOptions& options) {
  return std::make_unique<Rules>(agon::GameInfo{
      .spec = options.Spec(),
      .rules_version = 1,
      .num_actions = kFirstFace,
      .move_cap = kPlayers * kRounds,
      .rows = 1,
      .columns = 1,
      .planes = kPlayers + 1,
      .players = kPlayers,
      .num_chance_actions = kSides,
      .payoffs = agon::Payoffs{.min = 0, .max = kRounds * kSides},
  });
}

}  // namespace

AGON_PLUGIN(registry) { registry.AddGame("greed", MakeGame); }

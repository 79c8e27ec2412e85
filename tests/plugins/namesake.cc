// A plug-in whose game has the name of a newer built-in one. One player rolls a die, and keeps it
// or rolls once more. Its return is the last face: 3.5 on average under uniform play, and 4.25 at
// best.

#include <algorithm>

#include "agon/plugin.h"

namespace {

constexpr agon::Action kKeep = 0;
constexpr agon::Action kAgain = 1;
constexpr agon::Action kFirstFace = 2;
constexpr int kFaces = 6;

class Position final : public agon::CopyableState<Position> {
 public:
  explicit Position(const agon::GameInfo& info) : CopyableState(info) {}

  agon::Player mover() const override { return face_ == 0 ? agon::kChance : 0; }
  void LegalActions(std::vector<agon::Action>& actions) const override {
    actions = {kKeep, kAgain};
    if (face_ == 0) actions = {2, 3, 4, 5, 6, 7};
  }
  agon::PerPlayer<double> Returns() const override { return {static_cast<double>(face_)}; }
  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    encoding[face_ - 1] = 1;
  }
  uint64_t Hash() const override { return face_ + 1; }
  std::string ToString() const override { return "the die shows " + std::to_string(face_) + "\n"; }

 private:
  void Apply(agon::Action action) override {
    if (action == kAgain) face_ = 0;
    if (action >= kFirstFace) face_ = action - kFirstFace + 1;
  }
  std::optional<agon::Outcome> OutcomeByRules() const override {
    if (moves_played() == 0 || face_ == 0) return std::nullopt;
    return agon::Outcome{agon::kNobody, "kept"};
  }

  int face_ = 0;
};

class SecondChance final : public agon::Game {
 public:
  explicit SecondChance(const agon::GameOptions& options)
      : Game({.spec = options.Spec(),
              .rules_version = 1,
              .num_actions = 2,
              .move_cap = 2,
              .rows = 1,
              .columns = 1,
              .planes = kFaces,
              .players = 1,
              .num_chance_actions = kFaces,
              .payoffs = agon::Payoffs{.min = 1, .max = kFaces}}) {}

  std::unique_ptr<agon::State> NewState() const override {
    return std::make_unique<Position>(info());
  }
  std::string ActionName(agon::Action action) const override {
    if (action >= kFirstFace) return std::to_string(action - kFirstFace + 1);
    return action == kKeep ? "keep" : "again";
  }
};

}  // namespace

AGON_PLUGIN(registry) {
  registry.AddGame(
      "pig", [](agon::GameOptions& options) { return std::make_unique<SecondChance>(options); });
}

#include "games/conformance.h"

#include "games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

TEST(Conformance, EveryGamePasses) {
  for (const std::string& name : GameNames()) {
    if (const auto game = LoadGame(name); game.ok()) {
      EXPECT_OK(CheckConformance(**game, 300));
    } else if (name != "matrix") {
      EXPECT_OK(LoadWorld(name));
    }
  }
  EXPECT_OK(CheckConformance(*LoadGame("connect_four(players=3)").value(), 300));
  EXPECT_OK(CheckConformance(*LoadGame("connect_four(rows=7,columns=8)").value(), 100));
  EXPECT_OK(CheckConformance(TakeGame(12, 9), 100));
}

enum class Flaw : uint8_t {
  kNone,
  kSymmetry,
  kFixedPlanes,
  kSwappedPlanes,
  kWinner,
  kHash,
  kUnwritten,
  kWinningAction,
  kThrows,
};

// Connect Four with one mistake that a game's author could make.
class FlawedState final : public State {
 public:
  FlawedState(std::unique_ptr<State> inner, Flaw flaw)
      : State(42), inner_(std::move(inner)), flaw_(flaw) {}
  FlawedState(const FlawedState& other)
      : State(other), inner_(other.inner_->Clone()), flaw_(other.flaw_) {}

  std::unique_ptr<State> Clone() const override { return std::make_unique<FlawedState>(*this); }
  void CopyFrom(const State& other) override {
    State::operator=(other);
    inner_->CopyFrom(*dynamic_cast<const FlawedState&>(other).inner_);
  }
  Player mover() const override { return inner_->mover(); }
  void LegalActions(std::vector<Action>& actions) const override { inner_->LegalActions(actions); }
  std::array<float, 2> Scores() const override { return inner_->Scores(); }
  bool HasWinningAction() const override {
    return flaw_ != Flaw::kWinningAction && State::HasWinningAction();
  }
  void Encode(std::span<uint8_t> encoding) const override {
    if (flaw_ == Flaw::kUnwritten) return;
    inner_->Encode(encoding);
    if (flaw_ == Flaw::kSwappedPlanes || (flaw_ == Flaw::kFixedPlanes && mover() == 1)) {
      for (size_t at = 0; at < encoding.size(); at += 3) std::swap(encoding[at], encoding[at + 1]);
    }
  }
  uint64_t Hash() const override { return flaw_ == Flaw::kHash ? moves_played() : inner_->Hash(); }
  std::string ToString() const override { return inner_->ToString(); }

 private:
  void Apply(Action action) override {
    if (flaw_ == Flaw::kThrows) throw std::runtime_error("out of stones");
    inner_->Play(action);
  }
  std::optional<Outcome> OutcomeByRules() const override {
    std::optional<Outcome> end = inner_->outcome();
    if (flaw_ == Flaw::kWinner && end && end->winner != kNobody) end->winner = 1 - end->winner;
    return end;
  }

  std::unique_ptr<State> inner_;
  Flaw flaw_;
};

class FlawedGame final : public Game {
 public:
  FlawedGame(GameInfo info, const Game& inner, Flaw flaw)
      : Game(std::move(info)), inner_(inner), flaw_(flaw) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<FlawedState>(inner_.NewState(), flaw_);
  }
  std::string ActionName(Action action) const override { return inner_.ActionName(action); }

 private:
  const Game& inner_;
  Flaw flaw_;
};

// With as few playouts as are run before training.
absl::Status CheckWith(Flaw flaw) {
  const auto sound = LoadGame("connect_four").value();
  GameInfo info = sound->info();
  if (flaw == Flaw::kSymmetry) std::ranges::sort(info.symmetries[0].actions);
  return CheckConformance(FlawedGame(info, *sound, flaw), 30);
}

TEST(Conformance, NamesEachKindOfFlaw) {
  EXPECT_OK(CheckWith(Flaw::kNone));
  for (const auto& [flaw, message] : {
           std::pair(Flaw::kSymmetry, "wrong symmetry"),
           {Flaw::kFixedPlanes, "wrong point of view"},
           {Flaw::kSwappedPlanes, "wrong point of view"},
           {Flaw::kWinner, "wrong point of view"},
           {Flaw::kHash, "share a hash"},
           {Flaw::kUnwritten, "unwritten"},
           {Flaw::kWinningAction, "HasWinningAction"},
           {Flaw::kThrows, "out of stones"},
       }) {
    EXPECT_THAT(CheckWith(flaw).message(), HasSubstr(message)) << static_cast<int>(flaw);
  }
}

}  // namespace
}  // namespace agon

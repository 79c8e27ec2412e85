// The conformance suite's checks of chance, payoffs and hidden information.

#include "games/conformance.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

enum class Slip : uint8_t {
  kNone,
  kStateWithoutInfo,
  kChanceNumberedFromZero,
  kZeroWeight,
  kEndlessChance,
  kUndeclaredPayoffs,
  kReturnOutOfRange,
  kNotZeroSum,
  kNoInformationState,
  kUndeclaredSecret,
  kForgetsOwnMove,
  kEncodesTheCoin,
};

// Chance tosses a coin that only the second player sees. The first guesses twice, and wins 2 if its
// last guess is right.
class GuessingState final : public CopyableState<GuessingState> {
 public:
  GuessingState(const GameInfo& info, Slip slip) : CopyableState(info), slip_(slip) {}
  explicit GuessingState(Slip slip) : CopyableState(2), slip_(slip) {}

  Player mover() const override { return coin_ < 0 ? kChance : 0; }
  void LegalActions(std::vector<Action>& actions) const override {
    actions = {0, 1};
    if (coin_ < 0 && slip_ != Slip::kChanceNumberedFromZero) actions = {2, 3};
  }
  double ChanceWeight(Action /*action*/) const override {
    return slip_ == Slip::kZeroWeight ? 0 : 3;
  }
  PerPlayer<double> Returns() const override {
    const double stake = slip_ == Slip::kReturnOutOfRange ? 3 : 2;
    const double gain = guesses_.back() - '0' == coin_ ? stake : -stake;
    return {gain, slip_ == Slip::kNotZeroSum ? gain : -gain};
  }
  std::string Observation(Player player) const override {
    return player == 1 ? ToString() : guesses_;
  }
  std::string InformationState(Player player) const override {
    if (slip_ == Slip::kNoInformationState) return "";
    return slip_ == Slip::kForgetsOwnMove ? std::to_string(guesses_.size())
                                          : "saw " + Observation(player);
  }
  void Encode(std::span<uint8_t> encoding) const override {
    encoding[0] = slip_ == Slip::kEncodesTheCoin ? coin_ : 0;
  }
  uint64_t Hash() const override { return coin_ + 2; }
  std::string ToString() const override { return std::to_string(coin_) + " " + guesses_; }

 private:
  void Apply(Action action) override {
    if (action < 2) {
      guesses_ += std::to_string(action);
    } else if (slip_ != Slip::kEndlessChance) {
      coin_ = action - 2;
    }
  }
  std::optional<Outcome> OutcomeByRules() const override { return std::nullopt; }

  Slip slip_;
  int coin_ = -1;
  std::string guesses_;
};

class GuessingGame final : public Game {
 public:
  explicit GuessingGame(Slip slip)
      : Game({.spec = "guessing",
              .rules_version = 1,
              .num_actions = 2,
              .move_cap = 2,
              .rows = 1,
              .columns = 1,
              .planes = 1,
              .num_chance_actions = 2,
              .payoffs = slip == Slip::kUndeclaredPayoffs ? std::nullopt
                                                          : std::optional(Payoffs{-2, 2, true}),
              .hidden_information = slip != Slip::kUndeclaredSecret}),
        slip_(slip) {}

  std::unique_ptr<State> NewState() const override {
    if (slip_ == Slip::kStateWithoutInfo) return std::make_unique<GuessingState>(slip_);
    return std::make_unique<GuessingState>(info(), slip_);
  }
  std::string ActionName(Action action) const override { return "a" + std::to_string(action); }

 private:
  Slip slip_;
};

TEST(Conformance, NamesEachSlipWithChancePayoffsOrHiddenInformation) {
  EXPECT_OK(CheckConformance(GuessingGame(Slip::kNone), 30));
  for (const auto& [slip, message] : {
           std::pair(Slip::kStateWithoutInfo, "give the GameInfo to CopyableState"),
           {Slip::kChanceNumberedFromZero, "from 2 to 3"},
           {Slip::kZeroWeight, "positive ChanceWeight"},
           {Slip::kEndlessChance, "chance keeps moving"},
           {Slip::kUndeclaredPayoffs, "must set GameInfo::payoffs"},
           {Slip::kReturnOutOfRange, "outside the payoffs"},
           {Slip::kNotZeroSum, "do not sum to 0"},
           {Slip::kNoInformationState, "needs an InformationState"},
           {Slip::kUndeclaredSecret, "must set hidden_information"},
           {Slip::kForgetsOwnMove, "forgets"},
           {Slip::kEncodesTheCoin, "shows more"},
       }) {
    EXPECT_THAT(CheckConformance(GuessingGame(slip), 30).message(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace agon

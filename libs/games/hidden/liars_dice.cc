#include <algorithm>
#include <numeric>

#include "agon/rng.h"
#include "games/hidden/card_games.h"
#include "games/registry.h"

namespace agon {
namespace {

// Faces count from 0 here. The actions are the bids from the lowest up, "liar", and the faces.
class Bids {
 public:
  explicit Bids(int sides) : sides_(sides) {}

  int sides() const { return sides_; }
  Action liar() const { return 2 * sides_; }
  Action first_face() const { return liar() + 1; }
  int QuantityOf(Action bid) const { return 1 + bid / sides_; }
  bool CountsFor(Action bid, int face) const { return face == bid % sides_ || face == sides_ - 1; }

  std::string Name(Action action) const {
    if (action >= first_face()) return absl::StrCat(action - first_face() + 1);
    return action == liar() ? "liar" : absl::StrCat(QuantityOf(action), "x", action % sides_ + 1);
  }

 private:
  int sides_;
};

class LiarsDiceState final : public CopyableState<LiarsDiceState> {
 public:
  LiarsDiceState(const GameInfo& info, Bids bids) : CopyableState(info), bids_(bids) {}

  Player mover() const override { return rolled_ < 2 ? kChance : moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    if (mover() == kChance) {
      actions.resize(bids_.sides());
      std::iota(actions.begin(), actions.end(), bids_.first_face());
      return;
    }
    actions.resize(moves_played() == 0 ? bids_.liar() : bids_.liar() - last_bid_);
    std::iota(actions.begin(), actions.end(), last_bid_ + 1);
  }

  std::string InformationState(Player player) const override { return DieOf(player) + History(); }

  std::string Observation(Player player) const override {
    return absl::StrCat("Your die: ", DieOf(player), "\nBids:", History(), "\n");
  }

  std::string ToString() const override {
    return absl::StrCat("Dice: ", DieOf(0), " ", DieOf(1), "\nBids:", History(), "\n");
  }

  // For each bid: whether it was made, whether it is the last, and whether the mover's die counts
  // for it.
  void Encode(std::span<uint8_t> encoding) const override {
    auto value = encoding.begin();
    for (Action bid = 0; bid < bids_.liar(); ++bid) {
      *value++ = static_cast<uint8_t>(WasPlayed(bid));
      *value++ = static_cast<uint8_t>(bid == last_bid_);
      *value++ = static_cast<uint8_t>(bids_.CountsFor(bid, dice_[mover()]));
    }
  }

  uint64_t Hash() const override { return Mix(Mix(Mix(played_ + 1) + dice_[0]) + dice_[1]); }

 private:
  bool WasPlayed(Action action) const { return (played_ >> action & 1) != 0; }

  std::string DieOf(Player player) const {
    return player < rolled_ ? absl::StrCat(dice_[player] + 1) : "?";
  }

  std::string History() const {
    std::string text;
    for (Action action = 0; action <= bids_.liar(); ++action) {
      if (WasPlayed(action)) absl::StrAppend(&text, " ", bids_.Name(action));
    }
    return text;
  }

  void Apply(Action action) override {
    if (action >= bids_.first_face()) {
      dice_[rolled_++] = action - bids_.first_face();
      return;
    }
    played_ |= uint64_t{1} << action;
    if (action != bids_.liar()) last_bid_ = action;
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (!WasPlayed(bids_.liar())) return std::nullopt;
    const Player bidder = moves_played() % 2;
    const auto shown =
        std::ranges::count_if(dice_, [&](int face) { return bids_.CountsFor(last_bid_, face); });
    if (shown >= bids_.QuantityOf(last_bid_)) return Outcome{bidder, "true_bid"};
    return Outcome{1 - bidder, "false_bid"};
  }

  Bids bids_;
  std::array<int, 2> dice_{};
  int rolled_ = 0;
  uint64_t played_ = 0;  // A bit for each action. Bids rise, so this gives their order too.
  Action last_bid_ = -1;
};

class LiarsDice final : public Game {
 public:
  LiarsDice(const GameInfo& info, Bids bids) : Game(info), bids_(bids) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<LiarsDiceState>(info(), bids_);
  }

  std::string ActionName(Action action) const override { return bids_.Name(action); }

 private:
  Bids bids_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeLiarsDice(RuleOptions& options) {
  const Bids bids(options.Integer("sides", 6, 2, 20));
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<LiarsDice>(GameInfo{.spec = std::move(spec),
                                              .rules_version = kYieldingRulesVersion,
                                              .num_actions = bids.first_face(),
                                              .move_cap = bids.first_face(),
                                              .rows = 1,
                                              .columns = 1,
                                              .planes = 3 * bids.liar(),
                                              .num_chance_actions = bids.sides(),
                                              .hidden_information = true},
                                     bids);
}

}  // namespace agon

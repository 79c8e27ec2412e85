#include "games/dice/pig.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "agon/rng.h"
#include "base/status.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr Action kRoll = 0;
constexpr Action kStop = 1;
constexpr Action kFirstFace = 2;

// The network sees each number as a bar of ones, since near numbers call for like play. There is a
// bar for each score, the turn's total, the score that stopping gives, and the moves that are left.
constexpr int kPointBars = 4;
constexpr int kLongestPointBar = 100;
constexpr int kMovesBar = 16;

struct Rules {
  int target;
  int sides;
  int moves;

  int point_bar() const { return std::min(target, kLongestPointBar); }
};

class PigState final : public CopyableState<PigState> {
 public:
  PigState(const GameInfo& info, const Rules& rules) : CopyableState(info), rules_(&rules) {}

  Player mover() const override { return rolling_ ? kChance : player_; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    if (rolling_) {
      for (int face = 0; face < rules_->sides; ++face) actions.push_back(kFirstFace + face);
      return;
    }
    if (!HasWinningAction()) actions.push_back(kRoll);
    actions.push_back(kStop);
  }

  bool HasWinningAction() const override {
    return banked_[player_] + turn_total_ >= rules_->target;
  }

  std::array<float, 2> Scores() const override {
    return {static_cast<float>(banked_[0]), static_cast<float>(banked_[1])};
  }

  void Encode(std::span<uint8_t> encoding) const override {
    auto value = encoding.begin();
    const int own = banked_[player_];
    for (const int points : {own, banked_[1 - player_], turn_total_, own + turn_total_}) {
      for (int step = 0; step < rules_->point_bar(); ++step) {
        *value++ = points * rules_->point_bar() > step * rules_->target ? 1 : 0;
      }
    }
    for (int step = 0; step < kMovesBar; ++step) *value++ = MovesLeft() > step ? 0 : 1;
  }

  uint64_t Hash() const override {
    uint64_t hash = 1;
    for (const int number :
         {banked_[player_], banked_[1 - player_], turn_total_, std::min(MovesLeft(), kMovesBar)}) {
      hash = Mix(hash + number);
    }
    return hash;
  }

  // The mover, both scores, the turn's total and the moves that are left.
  std::string InformationState(Player /*player*/) const override {
    return absl::StrCat(player_ == 0 ? "X " : "O ", banked_[0], ":", banked_[1], " +", turn_total_,
                        " ", MovesLeft());
  }

  std::string ToString() const override {
    return absl::StrFormat("X has %d and O has %d, of %d\n%s has %d in this turn\n", banked_[0],
                           banked_[1], rules_->target, player_ == 0 ? "X" : "O", turn_total_);
  }

 private:
  int MovesLeft() const { return rules_->moves - moves_played(); }

  void PassTurn() {
    turn_total_ = 0;
    player_ = 1 - player_;
  }

  void Apply(Action action) override {
    rolling_ = action == kRoll;
    if (action == kStop) {
      banked_[player_] += turn_total_;
      PassTurn();
    } else if (action == kFirstFace) {
      PassTurn();
    } else if (action > kFirstFace) {
      turn_total_ += action - kFirstFace + 1;
    }
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (banked_[1 - player_] >= rules_->target) return Outcome{1 - player_, "target_reached"};
    // At the limit, no last die is rolled.
    if (MovesLeft() <= 0) return Outcome{kNobody, "move_cap"};
    return std::nullopt;
  }

  const Rules* rules_;
  std::array<int, 2> banked_{};
  int turn_total_ = 0;
  Player player_ = 0;
  bool rolling_ = false;
};

class Pig final : public Game {
 public:
  Pig(const GameInfo& info, const Rules& rules) : Game(info), rules_(rules) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<PigState>(info(), rules_);
  }

  std::string ActionName(Action action) const override {
    if (action >= kFirstFace) return std::to_string(action - kFirstFace + 1);
    return action == kRoll ? "roll" : "stop";
  }

 private:
  Rules rules_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakePig(RuleOptions& options) {
  const Rules rules = {.target = options.Integer("target", 100, 1, 1000),
                       .sides = options.Integer("sides", 6, 2, 20),
                       .moves = options.Integer("moves", 1000, 1, 10'000)};
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<Pig>(GameInfo{.spec = std::move(spec),
                                        .rules_version = kYieldingRulesVersion,
                                        .num_actions = 2,
                                        .move_cap = rules.moves,
                                        .rows = 1,
                                        .columns = 1,
                                        .planes = kPointBars * rules.point_bar() + kMovesBar,
                                        .num_chance_actions = rules.sides},
                               rules);
}

}  // namespace agon

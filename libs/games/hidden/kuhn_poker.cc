#include <algorithm>

#include "agon/rng.h"
#include "games/hidden/card_games.h"
#include "games/moves.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr Action kPass = 0;  // After a bet, it folds.
constexpr Action kBet = 1;   // After a bet, it calls.
constexpr Action kFirstCard = 2;

// The last player bets, and all the others answer.
int MostMoves(int players) { return 2 * players - 1; }

class KuhnState final : public CopyableState<KuhnState> {
 public:
  explicit KuhnState(const GameInfo& info) : CopyableState(info) {}

  Player mover() const override {
    return dealt_ < players() ? kChance : moves_played() % players();
  }

  void LegalActions(std::vector<Action>& actions) const override {
    if (mover() != kChance) {
      actions = {kPass, kBet};
      return;
    }
    actions.clear();
    for (int card = 0; card < ranks(); ++card) {
      if (std::count(cards_.begin(), cards_.begin() + dealt_, card) == 0) {
        actions.push_back(kFirstCard + card);
      }
    }
  }

  PerPlayer<double> Returns() const override {
    PerPlayer<double> returns{};
    const Player winner = Winner();
    for (Player player = 0; player < players(); ++player) {
      const int stake = has_bet_[player] ? 2 : 1;
      returns[player] -= stake;
      returns[winner] += stake;
    }
    return returns;
  }

  std::string InformationState(Player player) const override { return CardOf(player) + history_; }

  std::string Observation(Player player) const override {
    return absl::StrCat("Your card: ", CardOf(player), "\n", Betting());
  }

  std::string ToString() const override {
    std::string text = "Cards:";
    for (Player player = 0; player < players(); ++player) text += " " + CardOf(player);
    return absl::StrCat(text, "\n", Betting());
  }

  // The card, and then each move so far.
  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    encoding[cards_[mover()]] = 1;
    for (size_t move = 0; move < history_.size(); ++move) {
      encoding[ranks() + 2 * move + (history_[move] == 'b' ? kBet : kPass)] = 1;
    }
  }

  uint64_t Hash() const override { return hash_; }

 private:
  int ranks() const { return players() + 1; }

  std::string CardOf(Player player) const {
    return {player < dealt_ ? RankLetter(cards_[player], ranks()) : '?'};
  }

  std::string Betting() const {
    std::string text;
    for (size_t move = 0; move < history_.size(); ++move) {
      const bool answers = history_.find('b') < move;
      const char* with_chip = answers ? "calls" : "bets";
      const char* without_chip = answers ? "folds" : "passes";
      absl::StrAppend(&text, "The ", SeatName(static_cast<Player>(move) % players()), " player ",
                      history_[move] == 'b' ? with_chip : without_chip, "\n");
    }
    return text;
  }

  Player Winner() const {
    Player winner = 0;
    for (Player player = 1; player < players(); ++player) {
      if (std::pair(has_bet_[player], cards_[player]) > std::pair(has_bet_[winner], cards_[winner]))
        winner = player;
    }
    return winner;
  }

  void Apply(Action action) override {
    hash_ = Mix(hash_ + action + 1);
    if (action >= kFirstCard) {
      cards_[dealt_++] = action - kFirstCard;
      return;
    }
    has_bet_[mover()] = action == kBet;
    history_ += action == kBet ? 'b' : 'p';
  }

  std::optional<Outcome> OutcomeByRules() const override {
    const size_t first_bet = history_.find('b');
    const size_t last_round = first_bet == std::string::npos ? 0 : first_bet;
    if (history_.size() < last_round + players()) return std::nullopt;
    return Outcome{Winner(), std::ranges::count(has_bet_, true) == 1 ? "fold" : "showdown"};
  }

  PerPlayer<int> cards_{};
  int dealt_ = 0;
  PerPlayer<bool> has_bet_{};
  std::string history_;  // Of p and b.
  uint64_t hash_ = 1;
};

class KuhnPoker final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override { return std::make_unique<KuhnState>(info()); }

  std::string ActionName(Action action) const override {
    if (action >= kFirstCard) return {RankLetter(action - kFirstCard, info().num_chance_actions)};
    return action == kBet ? "bet" : "pass";
  }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeKuhnPoker(RuleOptions& options) {
  const int players = options.Integer("players", 2, 2, kMaxPlayers);
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<KuhnPoker>(
      GameInfo{.spec = std::move(spec),
               .rules_version = kYieldingRulesVersion,
               .num_actions = 2,
               .move_cap = MostMoves(players),
               .rows = 1,
               .columns = 1,
               .planes = players + 1 + 2 * MostMoves(players),
               .players = players,
               .num_chance_actions = players + 1,
               .payoffs = Payoffs{.min = -2, .max = 2.0 * (players - 1), .zero_sum = true},
               .hidden_information = true});
}

}  // namespace agon

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "agon/rng.h"
#include "games/hidden/card_games.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr Action kFold = 0;
constexpr Action kCall = 1;  // Or check.
constexpr Action kRaise = 2;
constexpr int kMoves = 3;
constexpr std::array<const char*, kMoves> kMoveNames = {"fold", "call", "raise"};
constexpr std::string_view kMoveLetters = "fcr";

// Chance's action kMoves + card deals that card, whose rank is card / kSuits.
constexpr int kSuits = 2;
constexpr int kNoCard = -1;
constexpr int kRaisesPerRound = 2;
constexpr std::array<int, 2> kRaiseByRound = {2, 4};
constexpr int kLargestStake = 1 + kRaisesPerRound * (kRaiseByRound[0] + kRaiseByRound[1]);

// Each raise comes from the last player to speak, and all the others answer the second.
int MostMovesInARound(int players) { return 3 * players - 2; }

std::string CardName(int card, int ranks) {
  if (card == kNoCard) return "?";
  return {RankLetter(card / kSuits, ranks), card % kSuits == 0 ? 's' : 'h'};
}

class LeducState final : public CopyableState<LeducState> {
 public:
  explicit LeducState(const GameInfo& info)
      : CopyableState(info), players_in_(info.players), still_to_speak_(info.players) {
    cards_.fill(kNoCard);
    std::fill_n(stakes_.begin(), info.players, 1);
  }

  Player mover() const override {
    return cards_[players() - 1] == kNoCard || still_to_speak_ == 0 ? kChance : player_;
  }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    if (mover() == kChance) {
      for (int card = 0; card < kSuits * ranks(); ++card) {
        if (std::ranges::count(cards_, card) == 0) actions.push_back(kMoves + card);
      }
      return;
    }
    if (stakes_[player_] < std::ranges::max(stakes_)) actions.push_back(kFold);
    actions.push_back(kCall);
    if (std::ranges::count(rounds_[round()], 'r') < kRaisesPerRound) actions.push_back(kRaise);
  }

  PerPlayer<double> Returns() const override {
    const PerPlayer<int> strengths = Strengths();
    const int best = std::ranges::max(strengths);
    const double share = Pot() / static_cast<double>(std::ranges::count(strengths, best));
    PerPlayer<double> returns{};
    for (Player player = 0; player < players(); ++player) {
      returns[player] = (strengths[player] == best ? share : 0) - stakes_[player];
    }
    return returns;
  }

  // Such as "Ks:rc" or "Ks:rc:Jh:c".
  std::string InformationState(Player player) const override {
    std::string key = absl::StrCat(CardName(cards_[player], ranks()), ":", rounds_[0]);
    if (round() == 1) absl::StrAppend(&key, ":", CardName(public_card_, ranks()), ":", rounds_[1]);
    return key;
  }

  std::string Observation(Player player) const override {
    return absl::StrCat("Your card: ", CardName(cards_[player], ranks()), "\n", WhatAllSee());
  }

  std::string ToString() const override {
    std::string text = "Cards:";
    for (Player player = 0; player < players(); ++player) {
      absl::StrAppend(&text, " ", CardName(cards_[player], ranks()));
    }
    return absl::StrCat(text, "\n", WhatAllSee());
  }

  // The ranks of the two cards, whether they are a pair, and each move. Suits decide nothing.
  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    encoding[cards_[player_] / kSuits] = 1;
    if (round() == 1) encoding[ranks() + public_card_ / kSuits] = 1;
    encoding[2 * ranks()] = HasPair(player_) ? 1 : 0;
    size_t first = 2 * ranks() + 1;
    for (const std::string& moves : rounds_) {
      for (size_t move = 0; move < moves.size(); ++move) {
        encoding[first + kMoves * move + kMoveLetters.find(moves[move])] = 1;
      }
      first += kMoves * MostMovesInARound(players());
    }
  }

  uint64_t Hash() const override { return hash_; }

 private:
  int ranks() const { return players() + 1; }
  int round() const { return public_card_ == kNoCard ? 0 : 1; }
  int Pot() const { return std::reduce(stakes_.begin(), stakes_.end()); }

  bool HasPair(Player player) const {
    return round() == 1 && cards_[player] / kSuits == public_card_ / kSuits;
  }

  // 0 for one who is not in the hand.
  PerPlayer<int> Strengths() const {
    PerPlayer<int> strengths{};
    for (Player player = 0; player < players(); ++player) {
      if (folded_[player]) continue;
      strengths[player] = 1 + (HasPair(player) ? ranks() : cards_[player] / kSuits);
    }
    return strengths;
  }

  std::string WhatAllSee() const {
    const auto spell = [](const std::string& moves) {
      std::string text;
      for (const char move : moves)
        absl::StrAppend(&text, " ", kMoveNames[kMoveLetters.find(move)]);
      return text;
    };
    std::string text = absl::StrCat("First round:", spell(rounds_[0]), "\n");
    if (round() == 1) {
      absl::StrAppend(&text, "Public card: ", CardName(public_card_, ranks()),
                      "\nSecond round:", spell(rounds_[1]), "\n");
    }
    return absl::StrCat(text, "Stakes: ", absl::StrJoin(std::span(stakes_).first(players()), " "),
                        "\n");
  }

  Player NextAfter(Player player) const {
    do {
      player = (player + 1) % players();
    } while (folded_[player]);
    return player;
  }

  void Deal(int card) {
    if (cards_[players() - 1] == kNoCard) {
      *std::ranges::find(cards_, kNoCard) = card;
      return;
    }
    public_card_ = card;
    still_to_speak_ = players_in_;
    player_ = NextAfter(players() - 1);
  }

  void Apply(Action action) override {
    hash_ = Mix(hash_ + action + 1);
    if (action >= kMoves) {
      Deal(action - kMoves);
      return;
    }
    rounds_[round()] += kMoveLetters[action];
    if (action == kFold) {
      folded_[player_] = true;
      --players_in_;
    } else {
      stakes_[player_] =
          std::ranges::max(stakes_) + (action == kRaise ? kRaiseByRound[round()] : 0);
    }
    still_to_speak_ = (action == kRaise ? players_in_ : still_to_speak_) - 1;
    player_ = NextAfter(player_);
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (players_in_ == 1) return Outcome{player_, "fold"};
    if (round() == 0 || still_to_speak_ > 0) return std::nullopt;
    const PerPlayer<int> strengths = Strengths();
    const auto* best = std::ranges::max_element(strengths);
    if (std::ranges::count(strengths, *best) > 1) return Outcome{kNobody, "split_pot"};
    return Outcome{static_cast<Player>(best - strengths.begin()), "showdown"};
  }

  PerPlayer<int> cards_{};
  int public_card_ = kNoCard;
  PerPlayer<int> stakes_{};
  PerPlayer<bool> folded_{};
  std::array<std::string, 2> rounds_;  // Of kMoveLetters.
  Player player_ = 0;
  int players_in_;
  int still_to_speak_;  // Before the round ends, unless one of them raises.
  uint64_t hash_ = 1;
};

class LeducPoker final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override { return std::make_unique<LeducState>(info()); }

  std::string ActionName(Action action) const override {
    return action < kMoves ? kMoveNames[action] : CardName(action - kMoves, info().players + 1);
  }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeLeducPoker(RuleOptions& options) {
  const int players = options.Integer("players", 2, 2, kMaxPlayers);
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  const int ranks = players + 1;
  const int most_moves = 2 * MostMovesInARound(players);
  const Payoffs payoffs = {
      .min = -kLargestStake, .max = kLargestStake * (players - 1.0), .zero_sum = true};
  return std::make_unique<LeducPoker>(GameInfo{.spec = std::move(spec),
                                               .rules_version = kYieldingRulesVersion,
                                               .num_actions = kMoves,
                                               .move_cap = most_moves,
                                               .rows = 1,
                                               .columns = 1,
                                               .planes = 2 * ranks + 1 + kMoves * most_moves,
                                               .players = players,
                                               .num_chance_actions = kSuits * ranks,
                                               .payoffs = payoffs,
                                               .hidden_information = true});
}

}  // namespace agon

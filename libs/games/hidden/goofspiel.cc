#include <algorithm>

#include "agon/rng.h"
#include "games/hidden/card_games.h"
#include "games/registry.h"

namespace agon {
namespace {

constexpr int kMostCards = 13;

// How a round went for one player.
enum Result : uint8_t { kLost, kTied, kWon, kResults };
constexpr std::array<const char*, kResults> kResultNames = {"lost", "tied", "won"};

// Action a bids the card a + 1. The prize of round r is cards - r.
class GoofspielState final : public CopyableState<GoofspielState> {
 public:
  explicit GoofspielState(const GameInfo& info) : CopyableState(info), cards_(info.num_actions) {}

  Player mover() const override { return moves_played() % 2; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    for (Action card = 0; card < cards_; ++card) {
      if (Holds(mover(), card)) actions.push_back(card);
    }
  }

  std::array<float, 2> Scores() const override {
    std::array<float, 2> points{};
    for (int round = 0; round < rounds(); ++round) {
      for (const Player player : {0, 1}) {
        if (ResultOf(round, player) == kWon) points[player] += static_cast<float>(cards_ - round);
      }
    }
    return points;
  }

  // Such as "bids 5w 1l": each bid, with its result once that is known.
  std::string InformationState(Player player) const override {
    std::string key = "bids";
    for (int round = 0; round < bids_made_[player]; ++round) {
      absl::StrAppend(&key, " ", bids_[player][round] + 1);
      if (round < rounds()) key += kResultNames[ResultOf(round, player)][0];
    }
    return key;
  }

  std::string Observation(Player player) const override {
    std::string text;
    for (int round = 0; round < rounds(); ++round) {
      absl::StrAppend(&text, "Prize ", cards_ - round, ": you bid ", bids_[player][round] + 1,
                      " and ", kResultNames[ResultOf(round, player)], "\n");
    }
    absl::StrAppend(&text, "The next prize is ", cards_ - rounds(), ", and you hold");
    for (Action card = 0; card < cards_; ++card) {
      if (Holds(player, card)) absl::StrAppend(&text, " ", card + 1);
    }
    return text + "\n";
  }

  std::string ToString() const override {
    std::string text = absl::StrCat("Points: ", Scores()[0], " to ", Scores()[1], "\n");
    for (int round = 0; round < bids_made_[0]; ++round) {
      absl::StrAppend(&text, "Prize ", cards_ - round, ": ", bids_[0][round] + 1, " against ",
                      round < rounds() ? absl::StrCat(bids_[1][round] + 1) : "?", "\n");
    }
    return text;
  }

  // For each round: the mover's bid, and the result.
  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    for (int round = 0; round < rounds(); ++round) {
      const std::span<uint8_t> row = encoding.subspan(round * (cards_ + kResults));
      row[bids_[mover()][round]] = 1;
      row[cards_ + ResultOf(round, mover())] = 1;
    }
  }

  uint64_t Hash() const override { return hash_; }

 private:
  // Those in which both have bid.
  int rounds() const { return bids_made_[1]; }

  bool Holds(Player player, Action card) const {
    return std::count(bids_[player].begin(), bids_[player].begin() + bids_made_[player], card) == 0;
  }

  Result ResultOf(int round, Player player) const {
    if (bids_[0][round] == bids_[1][round]) return kTied;
    return bids_[player][round] > bids_[1 - player][round] ? kWon : kLost;
  }

  void Bid(Player player, Action card) { bids_[player][bids_made_[player]++] = card; }

  void Apply(Action action) override {
    hash_ = Mix(hash_ + action + 1);
    Bid(mover(), action);
    if (rounds() < cards_ - 1) return;
    for (const Player player : {0, 1}) {
      Action last_card = 0;
      while (!Holds(player, last_card)) ++last_card;
      Bid(player, last_card);
    }
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (rounds() < cards_) return std::nullopt;
    const auto [first, second] = Scores();
    if (first == second) return Outcome{kNobody, "equal_points"};
    return Outcome{first > second ? 0 : 1, "more_points"};
  }

  int cards_;
  std::array<std::array<Action, kMostCards>, 2> bids_{};
  std::array<int, 2> bids_made_{};
  uint64_t hash_ = 1;
};

class Goofspiel final : public Game {
 public:
  using Game::Game;

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<GoofspielState>(info());
  }

  std::string ActionName(Action action) const override { return absl::StrCat(action + 1); }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> MakeGoofspiel(RuleOptions& options) {
  const int cards = options.Integer("cards", 5, 2, kMostCards);
  AGON_ASSIGN_OR_RETURN(std::string spec, options.Finish());
  return std::make_unique<Goofspiel>(GameInfo{.spec = std::move(spec),
                                              .rules_version = kYieldingRulesVersion,
                                              .num_actions = cards,
                                              .move_cap = 2 * (cards - 1),
                                              .rows = 1,
                                              .columns = 1,
                                              .planes = cards * (cards + kResults),
                                              .hidden_information = true});
}

}  // namespace agon

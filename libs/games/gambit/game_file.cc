#include "games/gambit/game_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "agon/rng.h"
#include "base/files.h"
#include "base/sha256.h"
#include "base/text.h"
#include "games/gambit/game_tree.h"
#include "games/moves.h"
#include "games/registry.h"

namespace agon {
namespace {

using gambit::GameTree;
using gambit::InformationSet;

constexpr size_t kMostFileBytes = 64 << 20;
// A network sees the index of the information set, as two digits in this base.
constexpr int kEncodingBase = 1024;

int LowDigits(const GameTree& tree) {
  return std::clamp(static_cast<int>(tree.sets.size()), 1, kEncodingBase);
}

// The actions of a set are numbered from 0, and chance's from GameInfo::num_actions.
class TreeState final : public CopyableState<TreeState> {
 public:
  TreeState(const GameInfo& info, const GameTree& tree)
      : CopyableState(info), tree_(&tree), first_chance_action_(info.num_actions) {}

  Player mover() const override { return at_leaf() ? kNobody : set().player; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.resize(set().actions.size());
    std::iota(actions.begin(), actions.end(), first_action());
  }

  double ChanceWeight(Action action) const override {
    return set().probabilities[action - first_action()];
  }

  PerPlayer<double> Returns() const override {
    PerPlayer<double> returns{};
    std::copy_n(&tree_->payoffs[node().first], players(), returns.begin());
    return returns;
  }

  // A file tells what a player knows only at its own nodes.
  std::string InformationState(Player player) const override {
    return player == mover() ? absl::StrCat(set().number) : "";
  }
  std::string Observation(Player player) const override {
    return player == mover() ? DescribeSet() : "";
  }

  std::string ToString() const override {
    if (!at_leaf()) return DescribeSet();
    const PerPlayer<double> returns = Returns();
    return absl::StrCat("Payoffs: ", absl::StrJoin(std::span(returns).first(players()), ", "),
                        "\n");
  }

  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::fill(encoding, 0);
    encoding[node().set % kEncodingBase] = 1;
    encoding[LowDigits(*tree_) + node().set / kEncodingBase] = 1;
  }

  uint64_t Hash() const override { return Mix(node_ + 1); }

 private:
  const GameTree::Node& node() const { return tree_->nodes[node_]; }
  bool at_leaf() const { return node().set == GameTree::kLeaf; }
  const InformationSet& set() const { return tree_->sets[node().set]; }
  Action first_action() const { return set().player == kChance ? first_chance_action_ : 0; }

  std::string DescribeSet() const {
    std::string text = absl::StrCat(
        set().player == kChance ? "Chance"
                                : absl::StrCat("The ", SeatName(set().player), " player"),
        "'s information set ", set().number, " ", OnOneLine(ToUtf8(set().name)), "\n");
    for (size_t i = 0; i < set().actions.size(); ++i) {
      absl::StrAppend(&text, "  ", i + 1, ": ", OnOneLine(ToUtf8(set().actions[i])), "\n");
    }
    return text;
  }

  void Apply(Action action) override {
    node_ = tree_->children[node().first + action - first_action()];
  }

  std::optional<Outcome> OutcomeByRules() const override {
    return at_leaf() ? std::optional(Outcome{kNobody, "leaf"}) : std::nullopt;
  }

  const GameTree* tree_;
  Action first_chance_action_;
  int32_t node_ = 0;
};

class TreeGame final : public Game {
 public:
  TreeGame(const GameInfo& info, GameTree tree) : Game(info), tree_(std::move(tree)) {}

  std::unique_ptr<State> NewState() const override {
    return std::make_unique<TreeState>(info(), tree_);
  }

  // A file's own names may be empty or repeated.
  std::string ActionName(Action action) const override {
    if (action < info().num_actions) return absl::StrCat(action + 1);
    return absl::StrCat("c", action - info().num_actions + 1);
  }

 private:
  GameTree tree_;
};

Payoffs RangeOf(const GameTree& tree) {
  const auto [min, max] = std::ranges::minmax(tree.payoffs);
  const double largest = std::max(-min, max);
  bool zero_sum = tree.players > 1 && min < max;
  for (auto leaf = tree.payoffs.begin(); leaf != tree.payoffs.end(); leaf += tree.players) {
    zero_sum = zero_sum && std::abs(std::reduce(leaf, leaf + tree.players)) <= 1e-12 * largest;
  }
  if (zero_sum && tree.players == 2) return {-largest, largest, true};
  return {min, min < max ? max : max + std::max(1.0, largest), zero_sum};
}

GameInfo InfoOf(const GameTree& tree, std::string_view text) {
  GameInfo info{
      .spec = absl::StrCat(kGameFileFamily, "(sha256=", Sha256::Of(text).substr(0, 12), ")"),
      .rules_version = kYieldingRulesVersion,
      .num_actions = 1,
      .move_cap = gambit::kMostDepth,
      .rows = 1,
      .columns = 1,
      .planes = LowDigits(tree) + 1 + static_cast<int>(tree.sets.size()) / kEncodingBase,
      .players = tree.players,
      .payoffs = RangeOf(tree),
      .hidden_information = true};
  for (const InformationSet& set : tree.sets) {
    int& most = set.player == kChance ? info.num_chance_actions : info.num_actions;
    most = std::max(most, static_cast<int>(set.actions.size()));
  }
  return info;
}

}  // namespace

bool IsGameFile(std::string_view name) {
  return absl::EndsWithIgnoreCase(name, ".efg") || absl::EndsWithIgnoreCase(name, ".nfg");
}

absl::StatusOr<std::string> ReadGameFile(const std::string& path) {
  return ReadFile(path, kMostFileBytes);
}

absl::StatusOr<std::unique_ptr<Game>> ParseGameFile(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(const std::string text, DecodeText(bytes));
  AGON_ASSIGN_OR_RETURN(GameTree tree, gambit::ReadGameTree(text));
  const GameInfo info = InfoOf(tree, text);
  return std::make_unique<TreeGame>(info, std::move(tree));
}

}  // namespace agon

// The reader of .efg files.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "games/gambit/game_tree.h"

namespace agon::gambit {
namespace {

// Three times 0.33 is near enough to 1.
constexpr double kMostRoundingOfProbabilities = 0.0101;

class ExtensiveFormReader {
 public:
  ExtensiveFormReader(Scanner& scanner, GameTree& tree) : scanner_(scanner), tree_(tree) {}

  // Nodes come in prefix order.
  absl::Status ReadTree() {
    AGON_RETURN_IF_ERROR(ReadNode({}).status());
    while (!open_nodes_.empty()) {
      OpenNode& parent = open_nodes_.back();
      if (parent.next_child == parent.end_of_children) {
        open_nodes_.pop_back();
        continue;
      }
      const size_t place = parent.next_child++;
      AGON_ASSIGN_OR_RETURN(tree_.children[place], ReadNode(parent.payoffs));
    }
    return absl::OkStatus();
  }

 private:
  // A node on the path from the root.
  struct OpenNode {
    size_t next_child = 0;
    size_t end_of_children = 0;
    PerPlayer<double> payoffs{};  // The sum of the outcomes down to it.
  };

  absl::StatusOr<int32_t> ReadNode(PerPlayer<double> payoffs) {
    AGON_ASSIGN_OR_RETURN(const std::string_view kind,
                          scanner_.Word({"c", "p", "t"}, "a node, which begins with c, p or t"));
    if (open_nodes_.size() > kMostDepth) {
      return scanner_.Fault(absl::StrCat("the tree is more than ", kMostDepth, " moves deep"));
    }
    AGON_RETURN_IF_ERROR(scanner_.String("the node's name").status());
    int32_t set = GameTree::kLeaf;
    if (kind != "t") {
      AGON_ASSIGN_OR_RETURN(set, ReadSet(/*of_chance=*/kind == "c"));
    }
    AGON_ASSIGN_OR_RETURN(const PerPlayer<double> outcome, ReadOutcome());
    std::ranges::transform(payoffs, outcome, payoffs.begin(), std::plus());
    if (set == GameTree::kLeaf) return tree_.AddLeaf(payoffs);

    const size_t first_child = tree_.children.size();
    const int32_t node = tree_.AddInnerNode(set);
    if (tree_.children.size() >= kMostNodes) {
      return scanner_.Fault(absl::StrCat("the tree has more than ", kMostNodes, " nodes"));
    }
    open_nodes_.push_back({first_child, tree_.children.size(), payoffs});
    return node;
  }

  absl::StatusOr<Player> ReadPlayer() {
    AGON_ASSIGN_OR_RETURN(const int64_t number, scanner_.Integer("a player's number"));
    if (number >= 1 && number <= tree_.players) return static_cast<Player>(number - 1);
    return scanner_.Fault(
        absl::StrCat("there is no player ", number, "; they count from 1 to ", tree_.players));
  }

  absl::StatusOr<int32_t> ReadSet(bool of_chance) {
    InformationSet set;
    if (!of_chance) {
      AGON_ASSIGN_OR_RETURN(set.player, ReadPlayer());
    }
    AGON_ASSIGN_OR_RETURN(set.number, scanner_.Integer("an information set's number"));
    AGON_ASSIGN_OR_RETURN(set.name, scanner_.OptionalString());
    const bool described = scanner_.at_open_brace();
    if (described && of_chance) {
      AGON_RETURN_IF_ERROR(ReadChanceActions(set));
    } else if (described) {
      AGON_ASSIGN_OR_RETURN(set.actions, scanner_.Strings("an action's name"));
    }

    const auto [entry, is_new] = sets_.try_emplace({set.player, set.number}, tree_.sets.size());
    if (is_new ? !described : described && set != tree_.sets[entry->second]) {
      return scanner_.Fault(absl::StrCat(
          "information set ", set.number, " of ",
          of_chance ? "chance" : absl::StrCat("player ", set.player + 1),
          is_new ? " is new, so it needs its actions" : " differs from its first description"));
    }
    if (is_new) tree_.sets.push_back(std::move(set));
    return entry->second;
  }

  absl::Status ReadChanceActions(InformationSet& set) {
    scanner_.TakeBrace('{');
    do {
      AGON_ASSIGN_OR_RETURN(set.actions.emplace_back(), scanner_.String("an action's name"));
      AGON_ASSIGN_OR_RETURN(set.probabilities.emplace_back(), scanner_.Number("a probability"));
      if (set.probabilities.back() < 0) return scanner_.Fault("a probability is negative");
    } while (!scanner_.TakeBrace('}'));
    const double sum = std::reduce(set.probabilities.begin(), set.probabilities.end());
    if (std::abs(sum - 1) <= kMostRoundingOfProbabilities) return absl::OkStatus();
    return scanner_.Fault(absl::StrCat("the probabilities sum to ", sum, ", not 1"));
  }

  absl::StatusOr<PerPlayer<double>> ReadOutcome() {
    AGON_ASSIGN_OR_RETURN(const int64_t number, scanner_.Integer("an outcome's number"));
    AGON_RETURN_IF_ERROR(scanner_.OptionalString().status());
    if (!scanner_.TakeBrace('{')) {
      if (outcomes_.contains(number)) return outcomes_[number];
      return scanner_.Fault(absl::StrCat("outcome ", number, " is new, so it needs its payoffs"));
    }
    AGON_ASSIGN_OR_RETURN(const PerPlayer<double> payoffs, ReadPayoffs(scanner_, tree_.players));
    if (outcomes_.try_emplace(number, payoffs).first->second == payoffs) return payoffs;
    return scanner_.Fault(
        number == 0 ? "outcome 0 pays nothing; give these payoffs another number"
                    : absl::StrCat("outcome ", number, " differs from its first description"));
  }

  Scanner& scanner_;
  GameTree& tree_;
  std::vector<OpenNode> open_nodes_;
  std::map<std::pair<Player, int64_t>, int32_t> sets_;
  std::map<int64_t, PerPlayer<double>> outcomes_ = {{0, {}}};
};

}  // namespace

absl::Status ReadExtensiveForm(Scanner& scanner, GameTree& tree) {
  AGON_RETURN_IF_ERROR(scanner.OptionalString().status());
  return ExtensiveFormReader(scanner, tree).ReadTree();
}

}  // namespace agon::gambit

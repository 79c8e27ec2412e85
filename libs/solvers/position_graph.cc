#include "solvers/position_graph.h"

#include <algorithm>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "games/chance.h"
#include "solvers/decision_list.h"
#include "solvers/game_walk.h"

namespace agon {
namespace {

class PositionGraph final : public WithDecisionLists<TabularGame> {
 public:
  PositionGraph(std::shared_ptr<const Game> game, int64_t states)
      : WithDecisionLists(game->info().players), game_(std::move(game)), states_(states) {}

  absl::Status Build() {
    std::vector<int32_t> path;
    GameWalk walk(*game_);
    for (bool more = true; more;) {
      Leave(walk.depth(), path);
      const size_t known_nodes = nodes_.size();
      AGON_ASSIGN_OR_RETURN(const int32_t node, Meet(walk));
      if (!path.empty()) children_[nodes_[path.back()].first_child + walk.branch()] = node;
      const bool is_new = nodes_.size() > known_nodes;
      if (is_new) path.push_back(node);
      more = is_new ? walk.Next() : walk.Skip();
    }
    Leave(0, path);
    return absl::OkStatus();
  }

  std::shared_ptr<const Game> game() const override { return game_; }
  int64_t states() const override { return states_; }

  absl::StatusOr<ExactValues> Evaluate(PolicyTable policy,
                                       const std::stop_token& /*stop*/) const override {
    ExactValues result;
    for (Player player = 0; player < players(); ++player) {
      result.values.push_back(ValueOf(player, policy, /*deviates=*/false));
      result.best_response_values.push_back(ValueOf(player, policy, /*deviates=*/true));
    }
    return result;
  }

  // A player shares its choice equally among the actions that are best for it.
  std::optional<PolicyTable> SolveByInduction() const override {
    PolicyTable policy = UniformTable(*this);
    std::vector<std::vector<double>> values(players(), std::vector<double>(nodes_.size()));
    for (const int32_t index : children_first_) {
      const Node& node = nodes_[index];
      if (node.mover >= 0) {
        const std::vector<double>& own = values[node.mover];
        const double best = Largest(node, own);
        const auto slots = std::span(policy[node.mover]).subspan(node.data, node.child_count);
        std::ranges::transform(ChildrenOf(node), slots.begin(),
                               [&](int32_t child) { return own[child] == best ? 1 : 0; });
        Normalize(slots);
      }
      for (Player player = 0; player < players(); ++player) {
        values[player][index] = Expected(node, player, policy, values[player]);
      }
    }
    return policy;
  }

 private:
  struct Node {
    Player mover = kNobody;  // Nobody at a leaf.
    // Where its numbers begin: in `returns_`, in `probabilities_`, or in the mover's slots.
    int32_t data = 0;
    int32_t first_child = 0;
    int32_t child_count = 0;
    bool on_path = true;  // While the graph is built.
  };

  std::span<const int32_t> ChildrenOf(const Node& node) const {
    return std::span(children_).subspan(node.first_child, node.child_count);
  }

  double Largest(const Node& node, std::span<const double> values) const {
    return values[std::ranges::max(ChildrenOf(node), {}, [&](int32_t n) { return values[n]; })];
  }

  double Expected(const Node& node, Player player, const PolicyTable& policy,
                  std::span<const double> values) const {
    if (node.mover == kNobody) return returns_[node.data][player];
    const double* probability =
        &(node.mover == kChance ? probabilities_ : policy[node.mover])[node.data];
    double sum = 0;
    for (const int32_t child : ChildrenOf(node)) sum += *probability++ * values[child];
    return sum;
  }

  double ValueOf(Player player, const PolicyTable& policy, bool deviates) const {
    std::vector<double> values(nodes_.size());
    for (const int32_t index : children_first_) {
      const Node& node = nodes_[index];
      values[index] = deviates && node.mover == player ? Largest(node, values)
                                                       : Expected(node, player, policy, values);
    }
    return values[0];
  }

  void Leave(size_t depth, std::vector<int32_t>& path) {
    for (; path.size() > depth; path.pop_back()) {
      nodes_[path.back()].on_path = false;
      children_first_.push_back(path.back());
    }
  }

  int32_t AddNode(Player mover, size_t data, size_t child_count) {
    nodes_.push_back({mover, static_cast<int32_t>(data), static_cast<int32_t>(children_.size()),
                      static_cast<int32_t>(child_count)});
    children_.resize(children_.size() + child_count);
    return static_cast<int32_t>(nodes_.size() - 1);
  }

  absl::StatusOr<int32_t> Meet(const GameWalk& walk) {
    const State& state = walk.state();
    const std::span<const Action> legal = walk.legal();
    if (legal.empty()) {
      const auto [leaf, is_new] = leaves_.try_emplace(state.Returns());
      if (!is_new) return leaf->second;
      leaf->second = AddNode(kNobody, returns_.size(), 0);
      returns_.push_back(leaf->first);
      return leaf->second;
    }
    const Player mover = state.mover();
    if (mover == kChance) {
      const int32_t node = AddNode(kChance, probabilities_.size(), legal.size());
      std::ranges::copy(ChanceProbabilities(state, legal), std::back_inserter(probabilities_));
      return node;
    }
    DecisionList& list = decisions(mover);
    std::string key = DecisionKey(*game_, state, walk.history());
    if (const std::optional<int32_t> known = list.NumberOf(key)) {
      const int32_t node = node_of_decision_[mover][*known];
      if (!nodes_[node].on_path && std::ranges::equal(list[*known].legal, legal)) return node;
      return absl::InvalidArgumentError(absl::StrCat(
          "positions with different futures share the information state ", Quote(key)));
    }
    const int32_t number = list.Add({std::move(key), {legal.begin(), legal.end()}, state.Clone()});
    node_of_decision_[mover].push_back(AddNode(mover, list.slot_starts()[number], legal.size()));
    return node_of_decision_[mover].back();
  }

  std::shared_ptr<const Game> game_;
  int64_t states_;
  std::vector<Node> nodes_;  // The root is first.
  std::vector<int32_t> children_;
  std::vector<int32_t> children_first_;  // Every node, after all that it leads to.
  std::vector<double> probabilities_;
  std::vector<PerPlayer<double>> returns_;
  std::map<PerPlayer<double>, int32_t> leaves_;
  PerPlayer<std::vector<int32_t>> node_of_decision_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TabularGame>> ListPositions(std::shared_ptr<const Game> game,
                                                           int64_t states) {
  auto graph = std::make_unique<PositionGraph>(std::move(game), states);
  AGON_RETURN_IF_ERROR(graph->Build());
  return graph;
}

}  // namespace agon

#include "search/analysis.h"

#include <algorithm>
#include <tuple>

namespace agon {
namespace {

using Node = SearchTree::Node;

bool WasTried(const Node& node) { return node.visits > 0 || node.proven(); }

// The move that proves the node, or else the most visited. Null if none was tried.
const Node* ExpectedChild(const SearchTree& tree, const Node& node) {
  const std::span<const Node> children = tree.Children(node);
  const bool chosen = node.mover != kChance;
  const auto rank = [&](const Node& child) {
    const bool proves = chosen && node.proven() && child.proven();
    return std::tuple(WasTried(child), proves,
                      proves ? tree.ProvenRank(child, node.mover) : std::pair(0.0F, 0.0F),
                      !chosen || !tree.IsProvenLoss(child, node.mover), child.visits);
  };
  const auto best = std::ranges::max_element(children, {}, rank);
  return best != children.end() && WasTried(*best) ? &*best : nullptr;
}

}  // namespace

Analysis Explain(SearchResult result, const SearchTree& tree) {
  Analysis analysis{std::move(result)};
  const Node& root = tree[SearchTree::kRoot];
  for (const Node& child : tree.Children(root)) {
    analysis.visits.push_back(child.visits);
    analysis.values.emplace_back();
    if (WasTried(child)) analysis.values.back() = tree.ChooserValue(child, root.mover);
  }
  for (const Node* node = &tree[tree.FindChild(SearchTree::kRoot, analysis.best)]; node != nullptr;
       node = ExpectedChild(tree, *node)) {
    analysis.variation.push_back(node->action);
  }
  return analysis;
}

}  // namespace agon

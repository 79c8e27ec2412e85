#include "search/tree.h"

#include <algorithm>

namespace agon {

void SearchTree::Reset(Player best_responder) {
  best_responder_ = best_responder;
  nodes_.assign(1, Node{});
  proofs_.clear();
}

void SearchTree::KeepOnly(int index) {
  const std::vector<Proof> old_proofs = std::exchange(proofs_, {});
  std::swap(nodes_, spare_nodes_);
  nodes_.assign(1, spare_nodes_[index]);
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends.
  for (size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    if (node.proven()) Prove(node, old_proofs[node.proof]);
    const auto first = spare_nodes_.begin() + node.first_child;
    node.first_child = static_cast<int>(nodes_.size());
    nodes_.insert(nodes_.end(), first, first + node.num_children);
  }
}

void SearchTree::Reserve(size_t nodes) {
  nodes_.reserve(nodes);
  spare_nodes_.reserve(nodes);
}

int SearchTree::FindChild(int index, Action action) const {
  const std::span<const Node> children = Children(nodes_[index]);
  const auto found = std::ranges::find(children, action, &Node::action);
  return found == children.end() ? kNone : static_cast<int>(&*found - nodes_.data());
}

void SearchTree::AddChildren(int index, Player mover, std::span<const Action> actions,
                             std::span<const float> priors) {
  nodes_[index].first_child = static_cast<int>(nodes_.size());
  nodes_[index].num_children = static_cast<int>(actions.size());
  nodes_[index].mover = mover;
  for (size_t i = 0; i < actions.size(); ++i) {
    nodes_.push_back({.action = actions[i], .prior = priors[i]});
  }
}

void SearchTree::Prove(Node& node, const Proof& proof) {
  node.proof = static_cast<int>(proofs_.size());
  proofs_.push_back(proof);
}

bool SearchTree::ProveFromChildren(Node& node) {
  const bool all_proven = std::ranges::all_of(Children(node), &Node::proven);
  if (DrawsMoves(node.mover)) {
    if (all_proven) Prove(node, ProofOfDraw(node));
    return all_proven;
  }
  const Node* best = nullptr;
  for (const Node& child : Children(node)) {
    if (!child.proven()) continue;
    if (best == nullptr || ProvenRank(child, node.mover) > ProvenRank(*best, node.mover)) {
      best = &child;
    }
  }
  if (best == nullptr || (!all_proven && ChooserValue(*best, node.mover) < kBestValue))
    return false;
  Prove(node, ProofOfChoice(node, *best));
  return true;
}

std::pair<float, float> SearchTree::ProvenRank(const Node& node, Player chooser) const {
  const float value = ProofOf(node).values[chooser];
  return {value, -value * static_cast<float>(ProofOf(node).moves_to_end)};
}

SearchTree::Proof SearchTree::ProofOfDraw(const Node& node) const {
  MeanValues mean;
  int longest = 0;
  for (const Node& child : Children(node)) {
    mean.Add(ProofOf(child).values, child.prior);
    longest = std::max(longest, ProofOf(child).moves_to_end);
  }
  return {mean.Get(), longest + 1};
}

SearchTree::Proof SearchTree::ProofOfChoice(const Node& node, const Node& best) const {
  MeanValues mean;
  for (const Node& child : Children(node)) {
    if (child.proven() && ChooserValue(child, node.mover) == ChooserValue(best, node.mover)) {
      mean.Add(ProofOf(child).values);
    }
  }
  return {mean.Get(), ProofOf(best).moves_to_end + 1};
}

}  // namespace agon

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "agon/game.h"
#include "search/values.h"

namespace agon {

// A search's nodes, and what has been proven about them. A node is a move and the position after
// it.
//
// Each player maximises its own value: the max^n rule of Luckhardt and Irani (1986), which is
// minimax in a duel. A player to whom several moves are worth the same is taken to be as likely to
// make each.
class SearchTree {
 public:
  static constexpr int kRoot = 0;
  static constexpr int kNone = -1;

  struct Node {
    Action action = 0;
    float prior = 0;
    // Over its visits: the values of the player that chose this move, and of the one to move next.
    double chooser_value_sum = 0;
    double mover_value_sum = 0;
    int visits = 0;
    int first_child = 0;
    int num_children = 0;
    Player mover = kNobody;  // Set with the children.
    int proof = kNone;
    // For an outcome of chance: see ChanceSurvey.
    int correction = kNone;

    bool proven() const { return proof != kNone; }
  };

  struct Proof {
    Values values;
    int moves_to_end = 0;
  };

  // Leaves only the root. See SearchOptions for `best_responder`.
  void Reset(Player best_responder);

  // Makes a node the root, and drops all that is not below it.
  void KeepOnly(int index);
  // So that no node is moved until there are more than this many.
  void Reserve(size_t nodes);
  size_t size() const { return nodes_.size(); }

  Node& operator[](int index) { return nodes_[index]; }
  const Node& operator[](int index) const { return nodes_[index]; }
  std::span<const Node> Children(const Node& node) const {
    return std::span(nodes_).subspan(node.first_child, node.num_children);
  }

  // The child that `action` leads to, or kNone.
  int FindChild(int index, Action action) const;

  // Invalidates references to nodes.
  void AddChildren(int index, Player mover, std::span<const Action> actions,
                   std::span<const float> priors);

  // Whether this mover's moves are drawn from the priors, and not chosen.
  bool DrawsMoves(Player mover) const {
    return mover == kChance || (best_responder_ != kNobody && mover != best_responder_);
  }

  // A visited or proven node's value for its own mover.
  float MoverValue(const Node& node) const {
    return node.proven() ? ProofOf(node).values[node.mover]
                         : static_cast<float>(node.mover_value_sum / node.visits);
  }
  // A visited or proven node's value for the player that moves at its parent.
  float ChooserValue(const Node& node, Player chooser) const {
    return node.proven() ? ProofOf(node).values[chooser]
                         : static_cast<float>(node.chooser_value_sum / node.visits);
  }
  bool IsProvenLoss(const Node& node, Player chooser) const {
    return node.proven() && ProofOf(node).values[chooser] == kWorstValue;
  }

  const Proof& ProofOf(const Node& node) const { return proofs_[node.proof]; }
  void Prove(Node& node, const Proof& proof);
  // A node is proven once all its children are, or one gives its mover the best possible value.
  // Returns whether it now is.
  bool ProveFromChildren(Node& node);

  // Larger for the better of two proven moves: by value, and then the quicker gain or slower loss.
  std::pair<float, float> ProvenRank(const Node& node, Player chooser) const;

 private:
  Proof ProofOfDraw(const Node& node) const;
  Proof ProofOfChoice(const Node& node, const Node& best) const;

  Player best_responder_ = kNobody;
  std::vector<Node> nodes_;
  std::vector<Proof> proofs_;
  // Memory for KeepOnly to copy into.
  std::vector<Node> spare_nodes_;
};

}  // namespace agon

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/random.h"
#include "search/evaluator.h"
#include "search/gumbel.h"

namespace agon {

struct SearchOptions {
  // Descents from the root. With 0 the result is the evaluator's own opinion, without proofs.
  int simulations = 0;
  float c_puct = 1.8F;
  // Below the root, an unvisited move is valued this much under its parent.
  float first_play_reduction = 0.2F;
  // The share of the root's prior that is Dirichlet noise.
  float noise_weight = 0;
  float noise_alpha = 1;
  // If positive, the root uses Gumbel search among this many of its moves.
  int gumbel_candidates = 0;
  // An opponent that is known to draw its moves from the evaluator's priors. The search then seeks
  // the best reply to those, and not to the opponent's best play.
  Player predictable = kNobody;
};

struct SearchResult {
  // The legal actions, and their shares of the visits or of Gumbel search's improved policy. Only
  // proven wins have a share if there are any, and proven losses have none unless every action
  // loses.
  std::vector<Action> actions;
  std::vector<float> policy;
  // The quickest proven win, else the slowest loss if all lose, else the search's choice.
  Action best = 0;
  // For the mover. Exact if `proven`.
  float value = 0;
  bool proven = false;
};

// About the most memory that `searches` searches of `simulations` each take together. Refuses
// what this process has no room for.
absl::StatusOr<double> SearchMemory(const Game& game, int simulations, int64_t searches = 1);

// PUCT tree search that also backs up proven results, and stops once the root is proven.
//
// The caller does the evaluating, so that one batch can serve many searches:
//   search.Start(position, options, seed);
//   while (const State* leaf = search.NextLeaf()) search.Resume(<evaluation of *leaf>);
class Search {
 public:
  // `root` must not be a finished game, and must belong to the same game on every call.
  void Start(const State& root, const SearchOptions& options, uint64_t seed);

  // The position that needs evaluating, or null when the search is over.
  const State* NextLeaf();
  void Resume(std::span<const float> evaluation);

  SearchResult Result() const;

  static size_t BytesPerNode() { return sizeof(Node); }

 private:
  // Values are for player 0, so that they follow the player and not the depth.
  struct Node {
    Action action = 0;
    float prior = 0;
    double value_sum = 0;
    int visits = 0;
    int first_child = 0;
    int num_children = 0;
    float sign = 1;  // 1 if player 0 moves here, else -1. Set with the children.
    bool proven = false;
    float result = 0;  // If proven.
    int distance = 0;  // If proven: moves to the end along the proof.

    float mean() const { return proven ? result : static_cast<float>(value_sum / visits); }
    void Prove(int return_for_player_0, int moves);
  };

  std::span<const Node> Children(const Node& node) const;
  void AddChildren(int index, const State& state);
  void ProveRootWins();
  void AddRootNoise();
  bool IsPredictable(const Node& node) const;
  std::vector<GumbelRoot::Move> RootMoves() const;
  int SelectChild(int index);
  bool ProveFromChildren(Node& node) const;
  void BackUp(float value);

  SearchOptions options_;
  Rng rng_{0};
  GumbelRoot gumbel_;
  std::unique_ptr<State> root_;
  std::unique_ptr<State> leaf_;
  std::vector<Node> nodes_;
  std::vector<int> path_;
  std::vector<Action> actions_;
  std::vector<float> priors_;
};

// Runs one search to its end, one position at a time.
SearchResult SearchAlone(const Game& game, const State& root, Evaluator& evaluator,
                         const SearchOptions& options);

}  // namespace agon

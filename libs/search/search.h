#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/random.h"
#include "search/chance_survey.h"
#include "search/evaluator.h"
#include "search/gumbel.h"
#include "search/tree.h"
#include "search/values.h"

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
  float gumbel_least_spread = GumbelRoot::kWidestSpread;
  // How it values a finished game. With any weight, a win no longer ends the search for a larger
  // one.
  ScoreBlend score;
  // If set, every other player is known to draw its moves from the evaluator's priors. The search
  // then seeks the best reply to those, and not to their best play.
  Player best_responder = kNobody;

  bool operator==(const SearchOptions&) const = default;
};

struct SearchResult {
  // The legal actions, and their shares of the visits or of Gumbel search's improved policy. Only
  // proven wins have a share if there are any, and proven losses have none unless every action
  // loses.
  std::vector<Action> actions;
  std::vector<float> policy;
  // The quickest proven win, else the slowest loss if all lose, else the search's choice.
  Action best = 0;
  // The mover's, on the scale of ValueCodec. Exact if `proven`.
  float value = 0;
  bool proven = false;
  // Those of the players after the mover, in seat order. Empty in a duel.
  std::vector<float> other_values;
  // The policy's KL divergence from the prior, plus the value's distance from the evaluator's. A
  // proven position counts only its value, since the search stops at the first move that wins.
  float surprise = 0;
};

// PUCT tree search that also backs up proven results, and stops once the root is proven.
//
// The caller does the evaluating, so that one batch can serve many searches:
//   search.Start(position, options, seed);
//   while (const State* leaf = search.NextLeaf()) search.Resume(<evaluation of *leaf>);
class Search {
 public:
  explicit Search(const Game& game);

  // A player moves in `root`: it is not a finished game, nor chance's turn.
  void Start(const State& root, const SearchOptions& options, uint64_t seed);

  // Like Start, for the position that `moves` lead to from the last root, with the same options.
  // Keeps the tree below them. False, and nothing changes, if there is none.
  bool StartFrom(std::span<const Action> moves, const State& root);
  // Allows more simulations than the options do.
  void Extend(int simulations) { last_visit_ += simulations; }
  // Start does this, unless its options allow no simulation.
  void ProveWinsAtOnce();

  // The position that needs evaluating, or null when the search is over. A simulation needs one,
  // or one for each outcome of a chance node that it is the first to reach.
  const State* NextLeaf();
  // That position's legal actions. Resume reads only their logits.
  std::span<const Action> leaf_actions() const { return actions_; }
  void Resume(std::span<const float> evaluation);

  SearchResult Result() const;
  SearchTree& tree() { return tree_; }

  // Lets other simulations go on while a leaf is being evaluated. Suspend takes it from NextLeaf,
  // and counts it as a loss for now, so that they look elsewhere. Restore comes before Resume.
  struct Suspended {
    // Any state of the game at first.
    std::unique_ptr<State> leaf;
    std::vector<Action> actions;
    std::vector<int> path;
  };
  // Not before the root has been evaluated, nor while a chance node's outcomes are.
  bool can_suspend() const { return path_.size() > 1 && !survey_.open(); }
  void Suspend(Suspended& simulation);
  void Restore(Suspended& simulation);

 private:
  using Node = SearchTree::Node;

  bool WinsAtOnce(const State& state, Player mover) const;
  Values ValuesAtEnd(const State& state) const;

  void PrepareRoot(const Values& values, Player mover);
  void AddRootNoise();

  void Descend();
  void ExamineLeaf();
  void AddOutcomes(int index);
  int SelectChild(int index);
  int DrawOutcome(const Node& node);
  int SelectByPuct(const Node& node, float first_play_reduction) const;
  void BackUp(Values values);

  void Exchange(Suspended& simulation);
  void AddVirtualLosses(int count);

  std::vector<GumbelRoot::Move> RootMoves() const;
  SearchResult ResultByVisits() const;
  std::vector<float> OtherValues(std::span<const float> policy) const;
  float Surprise(const SearchResult& result) const;

  const GameInfo* info_;
  ValueCodec codec_;
  SearchOptions options_;
  // The root's first visit is its own evaluation, not a simulation.
  int last_visit_ = 0;
  Rng rng_{0};
  SearchTree tree_;
  GumbelRoot gumbel_;
  ChanceSurvey survey_;
  std::unique_ptr<State> root_;
  std::unique_ptr<State> leaf_;
  std::unique_ptr<State> surveyed_position_;
  // The evaluator's opinion of the root and, except in a duel, what each move's visits have found.
  Values root_values_{};
  std::vector<MeanValues> root_move_values_;
  std::vector<int> path_;
  std::vector<Action> actions_;
  std::vector<float> priors_;
};

// Runs one search to its end, one position at a time.
SearchResult SearchAlone(const Game& game, const State& root, Evaluator& evaluator,
                         const SearchOptions& options);

}  // namespace agon

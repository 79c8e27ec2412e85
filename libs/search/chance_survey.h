#pragma once

#include <optional>
#include <vector>

#include "search/tree.h"

namespace agon {

// Keeps the luck of a search's own draws out of its values.
//
// The first visit to a chance node evaluates every outcome, and backs up their exact mean. A later
// visit draws one outcome, and adds to what it finds there the mean less that outcome's first
// value. This is a control variate: it changes no expectation, and leaves only what deeper search
// has found.
class ChanceSurvey {
 public:
  // Chance nodes with more outcomes are only sampled. Two dice have this many.
  static constexpr int kMostOutcomes = 36;

  // For a new tree.
  void Reset();

  // One node is surveyed at a time.
  void Begin(int node) { node_ = node; }
  bool open() const { return node_ != SearchTree::kNone; }
  int node() const { return node_; }
  // Counted among the node's children.
  int next_outcome() const { return static_cast<int>(first_values_.size()); }

  // Takes the values of the next outcome. After the last, ends the survey and gives their mean.
  std::optional<Values> Record(const Values& values, SearchTree& tree);

  // What a visit that found `values` below `outcome` hands to its chance node.
  Values Correct(const SearchTree::Node& outcome, Values values) const;

 private:
  int node_ = SearchTree::kNone;
  std::vector<Values> first_values_;
  std::vector<Values> corrections_;
};

}  // namespace agon

#include "search/chance_survey.h"

#include <algorithm>
#include <functional>

namespace agon {

void ChanceSurvey::Reset() {
  node_ = SearchTree::kNone;
  first_values_.clear();
  corrections_.clear();
}

std::optional<Values> ChanceSurvey::Record(const Values& values, SearchTree& tree) {
  first_values_.push_back(values);
  const SearchTree::Node& node = tree[node_];
  if (next_outcome() < node.num_children) return std::nullopt;

  MeanValues outcomes;
  for (int i = 0; i < node.num_children; ++i) {
    outcomes.Add(first_values_[i], tree[node.first_child + i].prior);
  }
  const Values mean = outcomes.Get();
  for (int i = 0; i < node.num_children; ++i) {
    tree[node.first_child + i].correction = static_cast<int>(corrections_.size());
    std::ranges::transform(mean, first_values_[i], corrections_.emplace_back().begin(),
                           std::minus());
  }
  node_ = SearchTree::kNone;
  first_values_.clear();
  return mean;
}

Values ChanceSurvey::Correct(const SearchTree::Node& outcome, Values values) const {
  std::ranges::transform(values, corrections_[outcome.correction], values.begin(), std::plus());
  return values;
}

}  // namespace agon

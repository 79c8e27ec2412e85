#include "search/gumbel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "math/softmax.h"

namespace agon {
namespace {

constexpr float kLeastPrior = 1e-30F;
// Smaller shares are dropped, which keeps the records of wide games small.
constexpr float kLeastShare = 1e-4F;

// The paper's c_visit and c_scale.
constexpr int kVisitOffset = 50;
constexpr float kValueScale = 0.1F;

}  // namespace

void GumbelRoot::Start(std::span<const float> priors, std::span<const float> sampling_priors,
                       float value, int candidates, int simulations, Rng& rng, float least_spread) {
  least_spread_ = least_spread;
  priors_.clear();
  perturbed_logits_.clear();
  for (size_t i = 0; i < priors.size(); ++i) {
    priors_.push_back(std::max(priors[i], kLeastPrior));
    const double gumbel = -std::log(-std::log(std::max(rng.Uniform(), 1e-300)));
    perturbed_logits_.push_back(std::log(std::max(sampling_priors[i], kLeastPrior)) +
                                static_cast<float>(gumbel));
  }
  value_ = value;
  next_width_ = std::min({candidates, static_cast<int>(priors.size()), std::max(1, simulations)});
  const int phases = std::bit_width(static_cast<unsigned>(next_width_ - 1));
  phase_simulations_ = simulations / std::max(1, phases);
  candidate_.assign(priors.size(), 0);
  queue_.clear();
}

int GumbelRoot::Next(std::span<const Move> moves) {
  while (!queue_.empty() && moves[queue_.back()].lost) queue_.pop_back();
  if (queue_.empty()) PlanPhase(moves);
  const int move = queue_.back();
  queue_.pop_back();
  return move;
}

std::optional<int> GumbelRoot::Planned() const {
  return queue_.empty() ? std::nullopt : std::optional(queue_.back());
}

GumbelRoot::Improvement GumbelRoot::Improve(std::span<const Move> moves) const {
  const std::vector<float> values = CompletedValues(moves);
  const float sigma = Sigma(moves, values);
  std::vector<float> policy(moves.size());
  for (size_t i = 0; i < moves.size(); ++i) {
    policy[i] = moves[i].lost ? -HUGE_VALF : std::log(priors_[i]) + sigma * values[i];
  }
  Softmax(policy);
  const float least = kLeastShare * std::ranges::max(policy);
  std::ranges::replace_if(policy, [&](float share) { return share < least; }, 0.0F);
  const float total = std::accumulate(policy.begin(), policy.end(), 0.0F);
  for (float& share : policy) share /= total;
  const float value = std::inner_product(policy.begin(), policy.end(), values.begin(), 0.0F);
  return {std::move(policy), std::clamp(value, -1.0F, 1.0F), Ranking(moves, 1).front()};
}

// An unvisited move is worth a mixture of the evaluator's value and those of the visited moves.
std::vector<float> GumbelRoot::CompletedValues(std::span<const Move> moves) const {
  float visits = 0;
  float mass = 0;
  float sum = 0;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (moves[i].visits == 0) continue;
    visits += static_cast<float>(moves[i].visits);
    mass += priors_[i];
    sum += priors_[i] * moves[i].value;
  }
  const float mixed = visits == 0 ? value_ : (value_ + visits * sum / mass) / (1 + visits);
  std::vector<float> values(moves.size());
  std::ranges::transform(moves, values.begin(),
                         [&](const Move& move) { return move.visits > 0 ? move.value : mixed; });
  return values;
}

// The factor in the paper's equation 8: sigma(q) = (c_visit + max N) c_scale q, for rescaled
// values.
float GumbelRoot::Sigma(std::span<const Move> moves, std::span<const float> values) const {
  const int max_visits = std::ranges::max_element(moves, {}, &Move::visits)->visits;
  const auto [least, most] = std::ranges::minmax(values);
  return kValueScale * static_cast<float>(kVisitOffset + max_visits) /
         std::clamp(most - least, least_spread_, kWidestSpread);
}

// Up to `count` of the moves that are not lost: first the candidates, and the best first.
std::vector<int> GumbelRoot::Ranking(std::span<const Move> moves, int count) const {
  const std::vector<float> values = CompletedValues(moves);
  const float sigma = Sigma(moves, values);
  std::vector<int> ranking;
  for (int i = 0; i < std::ssize(moves); ++i) {
    if (!moves[i].lost) ranking.push_back(i);
  }
  const auto end = ranking.begin() + std::min<ptrdiff_t>(count, std::ssize(ranking));
  std::ranges::partial_sort(ranking, end, std::greater(), [&](int i) {
    return std::tuple(candidate_[i], perturbed_logits_[i] + sigma * values[i], -i);
  });
  ranking.erase(end, ranking.end());
  return ranking;
}

// Another move takes the place of a candidate that has been proven to lose.
void GumbelRoot::PlanPhase(std::span<const Move> moves) {
  const std::vector<int> kept = Ranking(moves, next_width_);
  const auto width = static_cast<int>(kept.size());
  candidate_.assign(moves.size(), 0);
  for (const int move : kept) candidate_[move] = 1;
  for (int visit = 0; visit < std::max(1, phase_simulations_ / width); ++visit) {
    queue_.insert(queue_.end(), kept.rbegin(), kept.rend());
  }
  if (next_width_ > 2) next_width_ = (next_width_ + 1) / 2;
}

}  // namespace agon

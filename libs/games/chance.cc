#include "games/chance.h"

#include <numeric>

namespace agon {

std::vector<double> ChanceProbabilities(const State& state, std::span<const Action> legal) {
  std::vector<double> probabilities;
  probabilities.reserve(legal.size());
  for (const Action action : legal) probabilities.push_back(state.ChanceWeight(action));
  const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

Action DrawChanceAction(const State& state, Rng& rng) {
  thread_local std::vector<Action> legal;
  state.LegalActions(legal);
  const std::vector<double> probabilities = ChanceProbabilities(state, legal);
  double left = rng.Uniform();
  for (size_t i = 0; i + 1 < legal.size(); ++i) {
    left -= probabilities[i];
    if (left < 0) return legal[i];
  }
  return legal.back();
}

}  // namespace agon

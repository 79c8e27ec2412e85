#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/random.h"

namespace agon {

// Spends a search's simulations on the root's moves by sequential halving, among candidates drawn
// without replacement: Danihelka and others, "Policy improvement by planning with Gumbel" (2022).
// Values are for the root's mover. At least one move is always not lost.
class GumbelRoot {
 public:
  // Values are divided by their spread, kept between some least one and this. With this as the
  // least, they are not rescaled.
  static constexpr float kWidestSpread = 2.0F / 3;

  // What the search knows of a move.
  struct Move {
    int visits = 0;
    float value = 0;  // If visited.
    bool lost = false;
  };

  struct Improvement {
    std::vector<float> policy;
    float value = 0;  // Under that policy.
    int best = 0;
  };

  // `priors` and `value` are the evaluator's. Candidates are drawn from `sampling_priors`.
  void Start(std::span<const float> priors, std::span<const float> sampling_priors, float value,
             int candidates, int simulations, Rng& rng, float least_spread = kWidestSpread);

  // The move to visit next. It is never a lost one.
  int Next(std::span<const Move> moves);
  // What that will be unless it is lost, if this is known without a look at the moves.
  std::optional<int> Planned() const;
  void TakePlanned() { queue_.pop_back(); }

  Improvement Improve(std::span<const Move> moves) const;

 private:
  std::vector<float> CompletedValues(std::span<const Move> moves) const;
  float Sigma(std::span<const Move> moves, std::span<const float> values) const;
  std::vector<int> Ranking(std::span<const Move> moves, int count) const;
  void PlanPhase(std::span<const Move> moves);

  std::vector<float> priors_;
  std::vector<float> perturbed_logits_;
  float value_ = 0;
  float least_spread_ = kWidestSpread;
  int phase_simulations_ = 0;
  int next_width_ = 0;
  std::vector<uint8_t> candidate_;
  std::vector<int> queue_;  // The phase's remaining visits, the next one last.
};

}  // namespace agon

#include "methods/alphazero/stalls.h"

#include "absl/strings/str_format.h"

namespace agon::alphazero {
namespace {

// By then, a run that is learning has left this share of a uniform policy's loss far behind.
constexpr int64_t kPatientSteps = 4000;
constexpr double kNearlyUniform = 0.92;
constexpr int kFlatEvaluations = 3;
constexpr double kTinyLearningRate = 1e-4;
constexpr double kHugeLearningRate = 0.1;
constexpr double kTinyValueLoss = 0.01;

// Empty if the rate is a usual one.
std::string FaultOfRate(const v1::TrainingConfig& training) {
  if (training.learning_rate() < kTinyLearningRate) return "training.learning_rate is too low";
  return training.learning_rate() > kHugeLearningRate ? "training.learning_rate is too high" : "";
}

std::string WhyUniform(const v1::AlphaZeroConfig& config) {
  if (config.self_play().gumbel_candidates() == 0) {
    return "the search has too few simulations for so many moves; set self_play.gumbel_candidates "
           "and gumbel_least_spread";
  }
  if (!config.self_play().has_gumbel_least_spread()) {
    return "its moves' values differ too little to steer the search; set "
           "self_play.gumbel_least_spread to 0.02";
  }
  return "most moves are as good as each other, or the encoding does not show what tells them "
         "apart";
}

std::string WhyFlat(const v1::PublishedModel& model) {
  if (model.value_loss() < kTinyValueLoss) {
    return "it foresees its own games' results: it has solved the game, or needs more "
           "self_play.max_opening_moves";
  }
  return "it has learnt what it can at this size: try more search.simulations or a larger network";
}

}  // namespace

std::string DescribeStall(const v1::AlphaZeroConfig& config, const v1::AlphaZeroState& state,
                          const v1::PublishedModel& model) {
  const std::string rate = FaultOfRate(config.training());
  if ((!rate.empty() || model.total_steps() >= kPatientSteps) &&
      model.policy_loss() > kNearlyUniform * model.uniform_loss()) {
    return absl::StrFormat(
        "the policy is still nearly uniform (a loss of %.2f, against %.2f); the likely cause is "
        "that %s",
        model.policy_loss(), model.uniform_loss(), rate.empty() ? WhyUniform(config) : rate);
  }
  if (state.ladder().flat_evaluations() < kFlatEvaluations) return "";
  return absl::StrFormat(
      "learning has stopped: the rating has not risen in %d evaluations; the likely cause is that "
      "%s",
      state.ladder().flat_evaluations(), rate.empty() ? WhyFlat(model) : rate);
}

}  // namespace agon::alphazero

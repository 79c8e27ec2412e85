#include "methods/temporal/schedules.h"

#include <algorithm>
#include <cmath>

namespace agon::temporal {
namespace {

double Progress(int64_t update, int64_t length) {
  return std::min(1.0,
                  static_cast<double>(update) / static_cast<double>(std::max<int64_t>(1, length)));
}

}  // namespace

nashconv::Budget TrainingBudget(const v1::TemporalConfig& config) {
  return nashconv::Budget::Covering(config.total_timesteps(),
                                    int64_t{config.num_envs()} * config.rollout_steps());
}

double LearningRate(const v1::IppoConfig& config, Moment moment) {
  if (!config.anneal_learning_rate()) return config.learning_rate();
  return config.learning_rate() * (1 - Progress(moment.update, moment.total_updates));
}

double EntropyWeight(const v1::IppoConfig& config, Moment moment) {
  if (!config.has_final_entropy_weight()) return config.entropy_weight();
  return std::lerp(config.entropy_weight(), config.final_entropy_weight(),
                   Progress(moment.update, moment.total_updates));
}

double Epsilon(const v1::IqlConfig& config, Moment moment) {
  const int64_t length = nashconv::ShareOf(moment.total_updates, config.eps_decay());
  return std::lerp(1.0, config.final_epsilon(), Progress(moment.update, length));
}

int BurnIn(const v1::TemporalConfig& config) {
  return config.network().recurrent() ? config.iql().burn_in() : 0;
}

double TaskShareOfUpdate(const v1::TemporalConfig& config) {
  // In products of a weight and an input, of which a core does some billions a second.
  constexpr double kWorkPerTask = 2.5e11;
  constexpr double kOverheadPerGradientStep = 2e6;
  constexpr double kUsualInputs = 64;

  const bool replays = config.trainer() == "iql";
  const auto played = static_cast<double>(TrainingBudget(config).steps_per_update);
  const double gradient_steps = replays ? config.iql().gradient_steps()
                                        : config.ippo().epochs() * config.ippo().minibatches();
  const double trained =
      replays ? gradient_steps * config.iql().batch_sequences() * SequenceLength(config)
              : played * config.ippo().epochs();
  const double width = config.network().hidden_units() + kUsualInputs;
  return ((played + trained) * width * width + gradient_steps * kOverheadPerGradientStep) /
         kWorkPerTask;
}

}  // namespace agon::temporal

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

}  // namespace agon::temporal

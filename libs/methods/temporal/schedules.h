#pragma once

#include <cstdint>

#include "agon/v1/temporal_config.pb.h"
#include "methods/nashconv/budget.h"

namespace agon::temporal {

nashconv::Budget TrainingBudget(const v1::TemporalConfig& config);

inline bool UsesExactValues(const v1::TemporalConfig& config) {
  return config.trainer() == "ippo" && config.ippo().exact_iterations() > 0;
}

// A point on the timeline of the schedules. A retry goes on along a longer one.
struct Moment {
  int64_t update = 0;  // From 0.
  int64_t total_updates = 0;
};

double LearningRate(const v1::IppoConfig& config, Moment moment);
double EntropyWeight(const v1::IppoConfig& config, Moment moment);
double Epsilon(const v1::IqlConfig& config, Moment moment);

// The steps of one of IQL's sequences: burn-in, and then a rollout.
int BurnIn(const v1::TemporalConfig& config);
inline int SequenceLength(const v1::TemporalConfig& config) {
  return BurnIn(config) + config.rollout_steps();
}

// One update's share of the work that a task may hold a learner for, which is about a minute's. It
// is an estimate from the config, so that a run's stages are the same on every machine.
double TaskShareOfUpdate(const v1::TemporalConfig& config);

}  // namespace agon::temporal

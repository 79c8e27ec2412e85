#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "learn/feature_rows.h"
#include "learn/ppo_math.h"
#include "nn/profile.h"

namespace agon {

struct PpoOptions {
  double learning_rate = 0;
  double max_gradient_norm = 0;
  int epochs = 0;
  int minibatches = 0;
  float gamma = 0;
  float lambda = 0;
  PpoWeights weights;
};

// Trains one agent's actor and critic with LibTorch, whose failures are thrown.
class PpoLearner {
 public:
  PpoLearner(const AgentModel& model, const std::string& device);
  ~PpoLearner();

  // `steps` run over time and then environments. `observations` are theirs, followed by one for
  // where each environment has got to. Returns the mean losses.
  Losses Update(const FeatureRows& observations, std::vector<PpoStep> steps,
                const PpoOptions& options, uint64_t seed);

  void SavePolicy(AgentModel& model) const;
  void SaveAll(AgentModel& model) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace agon

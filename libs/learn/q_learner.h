#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "learn/feature_rows.h"
#include "nn/profile.h"

namespace agon {

// Stretches of one agent's experience, which may cross episodes. Everything runs over time and then
// sequences. The first `burn_in` times only warm the memory up, and the last only supplies targets.
struct Sequences {
  int64_t count = 0;
  int64_t burn_in = 0;
  FeatureRows observations;
  std::vector<int64_t> actions;
  std::vector<float> rewards;
  // 0 at an episode's last step, and otherwise 1.
  std::vector<float> continues;
};

struct QOptions {
  double learning_rate = 0;
  double max_gradient_norm = 0;
  double gamma = 0;
};

// Double Q-learning for one agent, with LibTorch, whose failures are thrown.
class QLearner {
 public:
  QLearner(const AgentModel& model, const std::string& device);
  ~QLearner();

  // One gradient step. Returns the mean squared error before it.
  double Step(const Sequences& batch, const QOptions& options);

  void CopyToTarget();

  void SavePolicy(AgentModel& model) const;
  void SaveAll(AgentModel& model) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace agon

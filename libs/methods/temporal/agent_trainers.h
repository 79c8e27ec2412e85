#pragma once

#include <memory>
#include <optional>
#include <string>

#include "learn/ppo_math.h"
#include "methods/temporal/rollouts.h"
#include "methods/temporal/schedules.h"

namespace agon::temporal {

// Turns rollouts into one agent's updates.
class AgentTrainer {
 public:
  virtual ~AgentTrainer() = default;

  // Leaves the model up to date. Empty if it is too early to learn.
  virtual std::optional<Losses> Update(const Rollouts& rollouts, Moment moment, uint64_t seed) = 0;
};

// `config`, `game` and `model` must outlive it.
std::unique_ptr<AgentTrainer> MakeAgentTrainer(const v1::TemporalConfig& config,
                                               const TemporalGame& game, int agent,
                                               AgentModel& model, const std::string& device);

}  // namespace agon::temporal

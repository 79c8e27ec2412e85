#pragma once

#include <deque>
#include <string>
#include <vector>

#include "agon/v1/temporal.pb.h"
#include "base/status.h"
#include "methods/temporal/strategies.h"

namespace agon::temporal {

// One joint step, from the product state `state`.
struct Experience {
  std::string state;
  PerAgent<int> actions{};
  // Of those actions, when they were chosen.
  PerAgent<float> probabilities{};
  PerAgent<float> rewards{};
  bool last = false;
};

// Environments that are played side by side, and the most recent steps that they took.
class Rollouts {
 public:
  // The n-th episode to start gets its seed from `seed` and n.
  Rollouts(const TemporalGame& game, Payment payment, int environments, uint64_t seed);

  // Takes `steps` steps in each environment, and adds the episodes that end to `tally`.
  void Collect(const Strategies& strategies, int steps, v1::TemporalTrainResult& tally);

  // Forgets all but each environment's last `steps` steps.
  void Keep(size_t steps);

  // Over time and then environments.
  const std::deque<Experience>& experience() const { return experience_; }
  int environments() const { return static_cast<int>(environments_.size()); }
  const std::string& state(int environment) const {
    return environments_[environment].episode.state().state;
  }

  // The probabilities of the experience's actions are not kept.
  v1::TemporalCarry Carry() const;
  absl::Status RestoreCarry(const v1::TemporalCarry& carry);

 private:
  struct Running {
    WorldEpisode episode;
    // Each agent's, as the last Collect left it. Empty stands for zeros.
    PerAgent<std::vector<float>> hidden_states;
  };

  WorldEpisode StartEpisode();
  void Step(WorldEpisode& episode, std::span<NetworkPolicy> policies,
            v1::TemporalTrainResult& tally);

  const TemporalGame& game_;
  const Payment payment_;
  const uint64_t seed_;
  int64_t episodes_started_ = 0;
  std::vector<Running> environments_;
  std::deque<Experience> experience_;
};

}  // namespace agon::temporal

#pragma once

#include <functional>
#include <span>
#include <vector>

#include "nn/profile.h"

namespace agon {

// How one agent of a temporal game chooses. By default, uniformly.
struct Policy {
  const SmallNetwork* network = nullptr;
  // Whether the network gives action values, of which the first largest is taken, and not logits.
  bool greedy = false;
  // The share of uniform play that is mixed into a greedy choice.
  float epsilon = 0;
};

// In evaluation mode. They point into `profile`, and are uniform if that is null.
PerAgent<Policy> PoliciesOf(const Profile* profile);

// Each agent's memory of an episode. Empty at its start.
using Memories = PerAgent<std::vector<float>>;

struct Choices {
  PerAgent<int> actions{};
  // Of the actions that were chosen.
  PerAgent<float> probabilities{};
};

// A game's agents, as one thread plays them.
class Players {
 public:
  Players(const TemporalGame& game, const PerAgent<Policy>& policies)
      : game_(game), policies_(policies) {}

  Policy& policy(int agent) { return policies_[agent]; }

  void Probabilities(std::string_view state, int agent, std::vector<float>& memory,
                     std::span<float> probabilities);

  // An agent's draw comes from the episode's seed, the step and the agent alone.
  Choices Choose(const Episode& episode, Memories& memories);

  struct Ending {
    PerAgent<double> shaped_returns{};
    StepResult last_step;

    double Return(int agent, Payment payment) const {
      return payment == Payment::kShaped ? shaped_returns[agent] : last_step.Reward(agent, payment);
    }
  };

  // Plays one whole episode. `watch` sees each joint action, and the state of things after it.
  Ending Play(uint64_t seed,
              const std::function<void(std::span<const int>, const Ending&)>& watch = nullptr);

 private:
  const TemporalGame& game_;
  PerAgent<Policy> policies_;
  Features features_;
  std::vector<float> probabilities_;
};

}  // namespace agon

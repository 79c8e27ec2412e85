#include "play/players.h"

#include <algorithm>

#include "base/random.h"
#include "math/softmax.h"

namespace agon {

PerAgent<Policy> PoliciesOf(const Profile* profile) {
  PerAgent<Policy> policies;
  for (size_t i = 0; profile != nullptr && i < profile->agents.size(); ++i) {
    policies[i] = {&profile->agents[i].policy, profile->shape.trainer == Trainer::kIql};
  }
  return policies;
}

void Players::Probabilities(std::string_view state, int agent, std::vector<float>& memory,
                            std::span<float> probabilities) {
  const Policy& policy = policies_[agent];
  const float share = 1 / static_cast<float>(probabilities.size());
  if (policy.network == nullptr) {
    std::ranges::fill(probabilities, share);
    return;
  }
  features_.clear();
  game_.Observe(state, agent, features_);
  memory.resize(policy.network->shape.memory_size());
  policy.network->Forward(features_, memory, probabilities);
  if (!policy.greedy) {
    Softmax(probabilities);
    return;
  }
  const auto best = std::ranges::max_element(probabilities);
  std::ranges::fill(probabilities, policy.epsilon * share);
  *best += 1 - policy.epsilon;
}

Choices Players::Choose(const Episode& episode, Memories& memories) {
  // Apart from the world's draws, which use the seed as it is.
  Rng rng(Mix(~episode.seed) + Mix(episode.steps));
  Choices choices;
  for (int i = 0; i < game_.agents(); ++i) {
    probabilities_.resize(game_.actions(i));
    Probabilities(episode.state, i, memories[i], probabilities_);
    choices.actions[i] = static_cast<int>(rng.Weighted(probabilities_));
    choices.probabilities[i] = probabilities_[choices.actions[i]];
  }
  return choices;
}

Players::Ending Players::Play(
    uint64_t seed, const std::function<void(std::span<const int>, const Ending&)>& watch) {
  Episode episode = game_.Start(seed);
  Memories memories;
  Ending ending;
  while (!ending.last_step.last) {
    const Choices choices = Choose(episode, memories);
    const std::span actions = std::span(choices.actions).first(game_.agents());
    ending.last_step = game_.Step(episode, actions);
    for (int i = 0; i < game_.agents(); ++i) ending.shaped_returns[i] += ending.last_step.shaped[i];
    if (watch) watch(actions, ending);
  }
  return ending;
}

}  // namespace agon

#include "methods/coevolution/candidate.h"

#include <algorithm>
#include <cmath>

namespace agon::coevolution {

LifetimeSettings LearningSettings(const Config& config, Side side) {
  const v1::LifetimePpoConfig& ppo = config.ppo();
  LifetimeSettings settings = {
      .ppo = {.gamma = static_cast<float>(ppo.gamma()),
              .gae_lambda = static_cast<float>(ppo.gae_lambda()),
              .epochs = ppo.epochs(),
              .chunk_steps = ppo.chunk_steps(),
              .weights = {.clip = static_cast<float>(ppo.clip()),
                          .value = static_cast<float>(ppo.value_weight()),
                          .value_loss = side == kPrey ? ValueLoss::kHuber : ValueLoss::kSquared},
              .adam = {.max_gradient_norm = ppo.max_gradient_norm(), .clip_apart = true}},
      .rollout_steps = ppo.rollout_steps(),
      .whole_episodes = ppo.whole_episodes()};
  if (side == kPredator) {
    const v1::PredatorConfig& predator = config.predator();
    settings.ppo.minibatches = predator.minibatches();
    settings.learning_rate = settings.least_learning_rate = predator.learning_rate();
    settings.entropy_weight = settings.final_entropy_weight = predator.entropy_weight();
    if (predator.has_decay_episodes()) {
      settings.least_learning_rate = predator.least_learning_rate();
      settings.decay_episodes = predator.decay_episodes();
    }
    if (predator.has_entropy_episodes()) {
      settings.final_entropy_weight = predator.final_entropy_weight();
      settings.entropy_episodes = predator.entropy_episodes();
    }
    return settings;
  }
  const v1::PreyConfig& prey = config.prey();
  settings.ppo.minibatches = prey.minibatches();
  settings.learning_rate = prey.learning_rate();
  settings.least_learning_rate = prey.least_learning_rate();
  settings.warmup_episodes = prey.warmup_episodes();
  settings.decay_episodes = prey.decay_episodes();
  settings.entropy_weight = prey.entropy_weight();
  settings.final_entropy_weight = prey.final_entropy_weight();
  settings.entropy_episodes = prey.entropy_episodes();
  return settings;
}

LearnedState Inherit(const Brain& sample, LearnedState parent, const Brain& parent_sample) {
  Floats& weights = parent.brain.weights;
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = sample.weights[i] + (weights[i] - parent_sample.weights[i]);
  }
  return parent;
}

absl::StatusOr<TaskOutput> LiveCandidate(const v1::CandidateTask& task, const Fetch& fetch,
                                         const std::stop_token& stop) {
  const Side side = SideAt(task.side());
  AGON_ASSIGN_OR_RETURN(const auto game, FetchGame(fetch, task.config(), task.game_file()));
  AGON_ASSIGN_OR_RETURN(const BrainShape shape, ShapeOf(task.config(), *game, side));
  AGON_ASSIGN_OR_RETURN(const SepCma search, LoadSearch(fetch, task.search(), shape));
  const Brain sample = Brain::Of(shape, search.Sample(task.sample_seed()));
  LearnedState state{sample};
  if (task.has_parent()) {
    AGON_ASSIGN_OR_RETURN(LearnedState parent, LoadBrain(fetch, task.parent().learned(), shape));
    AGON_ASSIGN_OR_RETURN(const LearnedState parent_sample,
                          LoadBrain(fetch, task.parent().search_vector(), shape));
    state = Inherit(sample, std::move(parent), parent_sample.brain);
  }

  v1::CandidateResult result;
  LifetimeSettings settings = LearningSettings(task.config(), side);
  const Payoffs& payoffs = game->environment().info().payoffs;
  if (const double largest = std::max(-payoffs.min, payoffs.max); largest > 0) {
    settings.reward_scale = 1 / largest;
  }
  LifetimePpo ppo(state, settings, DeriveSeed(task.learning().seed(), "minibatches"));
  AGON_ASSIGN_OR_RETURN(
      const v1::Tally learning,
      PlaySeries(fetch, *game, task.learning(), side, [&] { return ppo.NewPolicy(); },
                 {.after_episode = [&](bool last) { ppo.EndEpisode(last); }, .stop = stop}));
  result.mutable_learning()->set_prey_steps(learning.prey_steps());
  if (!std::ranges::all_of(state.brain.weights, [](float x) { return std::isfinite(x); })) {
    return absl::OutOfRangeError(
        absl::StrCat("a ", NameOf(side), "'s weights diverged; lower its learning_rate or sigma"));
  }
  AGON_ASSIGN_OR_RETURN(*result.mutable_scoring(),
                        PlaySeries(fetch, *game, task.scoring(), side,
                                   [&] { return FrozenPolicy(state.brain); }, {.stop = stop}));
  TaskOutput output;
  result.set_search_vector(output.AddArtifact(SerializeBrain({sample})));
  result.set_learned(output.AddArtifact(SerializeBrain(state)));
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace agon::coevolution

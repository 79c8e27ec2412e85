#include "methods/coevolution/defaults.h"

#include <algorithm>

#include "games/registry.h"

namespace agon::coevolution {
namespace {

constexpr int kAdvisedGenerationsPerBlock = 2;
constexpr int kAdvisedPairs = 24;
constexpr int kAdvisedLearnEpisodes = 2500;
constexpr int kAdvisedScoredEpisodes = 200;
constexpr int kMostHallEntries = 64;

// Learning does nearly all the work, so the population is small, and the search's steps are too
// short to undo it. Entropy keeps the sides from chasing each other between pure strategies, and
// fades with the learning rate over the whole run. Returns whether the side learns.
template <typename Section>
bool AdviseSide(const Section& written, int64_t generations, Section& advice) {
  constexpr double kLearningRate = 3e-3;
  constexpr double kFall = 30;
  constexpr double kEntropyWeight = 0.2;
  constexpr double kEntropyFall = 10;
  constexpr int64_t kMostEpisodes = 1'000'000'000;
  advice.set_brain(kMlp);
  advice.set_episodes(written.has_episodes() ? written.episodes() : kAdvisedScoredEpisodes);
  advice.set_learn_episodes(written.has_learn_episodes() ? written.learn_episodes()
                                                         : kAdvisedLearnEpisodes);
  if (advice.learn_episodes() == 0) return false;
  advice.set_population(std::max(2, written.elite_count()));
  advice.set_sigma(1e-3);
  advice.set_minibatches(4);

  const auto lifetime =
      static_cast<int>(std::min(kMostEpisodes, generations * advice.learn_episodes()));
  advice.set_learning_rate(written.has_learning_rate() ? written.learning_rate() : kLearningRate);
  advice.set_least_learning_rate(advice.learning_rate() / kFall);
  advice.set_decay_episodes(lifetime);
  advice.set_entropy_weight(written.has_entropy_weight() ? written.entropy_weight()
                                                         : kEntropyWeight);
  advice.set_final_entropy_weight(advice.entropy_weight() / kEntropyFall);
  advice.set_entropy_episodes(lifetime);
  return true;
}

v1::LifetimePpoConfig AdviseLearning(const Config& written) {
  v1::LifetimePpoConfig advice;
  advice.set_whole_episodes(true);
  advice.set_rollout_steps(4096);
  advice.set_epochs(1);
  advice.set_gae_lambda(0.8);
  // In a world, a discount makes an agent stop waiting. A game with turns is paid only at its end.
  advice.set_gamma(TraitsOf(written.game()).value_or(Traits()).simultaneous ? 0.98 : 1);
  if (written.prey().brain() != kRecurrent && written.predator().brain() != kRecurrent) {
    advice.set_chunk_steps(1);
  }
  return advice;
}

}  // namespace

void DeriveDefaults(const Config& plain, Config& written) {
  if (InArena(plain)) {
    written.mutable_predator()->set_learn_episodes(plain.predator().learn_episodes());
    return;
  }
  Config advice;
  advice.set_k_per_block(written.has_k_per_block() ? written.k_per_block()
                                                   : kAdvisedGenerationsPerBlock);
  advice.set_generation_pairs(written.has_generation_pairs() ? written.generation_pairs()
                                                             : kAdvisedPairs);
  advice.set_matrix_episodes(kAdvisedScoredEpisodes);
  if (plain.probe().every() > 0) advice.mutable_probe()->set_episodes(kAdvisedScoredEpisodes);
  advice.mutable_hall_of_fame()->set_size(kMostHallEntries);

  const int64_t generations = int64_t{advice.k_per_block()} * advice.generation_pairs();
  const bool prey_learn = AdviseSide(written.prey(), generations, *advice.mutable_prey());
  const bool predators_learn =
      AdviseSide(written.predator(), generations, *advice.mutable_predator());
  if (prey_learn) advice.mutable_prey()->set_warmup_episodes(0);
  if (prey_learn || predators_learn) *advice.mutable_ppo() = AdviseLearning(written);
  advice.MergeFrom(written);
  written = std::move(advice);
}

}  // namespace agon::coevolution

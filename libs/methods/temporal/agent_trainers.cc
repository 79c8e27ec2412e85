#include "methods/temporal/agent_trainers.h"

#include "base/random.h"
#include "learn/ppo_learner.h"
#include "learn/q_learner.h"

namespace agon::temporal {
namespace {

// What both trainers work on.
struct Seat {
  const v1::TemporalConfig& config;
  const TemporalGame& game;
  int agent;
  AgentModel& model;

  void Observe(const std::string& state, FeatureRows& rows) const {
    game.Observe(state, agent, rows.features);
    rows.EndRow();
  }
};

class PpoTrainer final : public AgentTrainer {
 public:
  PpoTrainer(const Seat& seat, const std::string& device)
      : seat_(seat), learner_(seat.model, device) {}

  std::optional<Losses> Update(const Rollouts& rollouts, Moment moment, uint64_t seed) override {
    const int agent = seat_.agent;
    FeatureRows observations;
    std::vector<PpoStep> steps;
    for (const Experience& step : rollouts.experience()) {
      seat_.Observe(step.state, observations);
      steps.push_back({step.choices.actions[agent], step.choices.probabilities[agent],
                       step.rewards[agent], step.last});
    }
    for (int i = 0; i < rollouts.environments(); ++i)
      seat_.Observe(rollouts.state(i), observations);

    const v1::IppoConfig& ippo = seat_.config.ippo();
    const PpoOptions options{
        .learning_rate = LearningRate(ippo, moment),
        .max_gradient_norm = ippo.max_gradient_norm(),
        .epochs = ippo.epochs(),
        .minibatches = ippo.minibatches(),
        .gamma = static_cast<float>(seat_.config.gamma()),
        .lambda = static_cast<float>(ippo.gae_lambda()),
        .weights = {.clip = static_cast<float>(ippo.clip()),
                    .value = static_cast<float>(ippo.value_weight()),
                    .entropy = static_cast<float>(EntropyWeight(ippo, moment))}};
    const Losses losses = learner_.Update(observations, std::move(steps), options, seed);
    learner_.SavePolicy(seat_.model);
    return losses;
  }

  void Save() override { learner_.SaveAll(seat_.model); }

 private:
  Seat seat_;
  PpoLearner learner_;
};

class QTrainer final : public AgentTrainer {
 public:
  QTrainer(const Seat& seat, const std::string& device)
      : seat_(seat), learner_(seat.model, device) {}

  std::optional<Losses> Update(const Rollouts& rollouts, Moment moment, uint64_t seed) override {
    const v1::IqlConfig& iql = seat_.config.iql();
    const int64_t updates = moment.update + 1;
    const int64_t starts = std::ssize(rollouts.experience()) -
                           int64_t{SequenceLength(seat_.config) - 1} * rollouts.environments();
    if (starts <= 0 ||
        updates * TrainingBudget(seat_.config).steps_per_update < iql.learning_starts()) {
      return std::nullopt;
    }
    Rng rng(seed);
    Losses losses;
    for (int step = 0; step < iql.gradient_steps(); ++step) {
      losses.value +=
          learner_.Step(Sample(rollouts, starts, rng),
                        {iql.learning_rate(), iql.max_gradient_norm(), seat_.config.gamma()}) /
          iql.gradient_steps();
    }
    if (updates % iql.target_every() == 0) learner_.CopyToTarget();
    learner_.SavePolicy(seat_.model);
    return losses;
  }

  void Save() override { learner_.SaveAll(seat_.model); }

 private:
  // A sequence may begin at any of the first `starts` steps of the experience.
  Sequences Sample(const Rollouts& rollouts, int64_t starts, Rng& rng) const {
    Sequences batch{.count = seat_.config.iql().batch_sequences(), .burn_in = BurnIn(seat_.config)};
    std::vector<size_t> places(batch.count);
    for (size_t& place : places) place = rng.Below(starts);
    std::vector<Experience> present(rollouts.environments());
    for (int i = 0; i < rollouts.environments(); ++i) present[i].state = rollouts.state(i);
    const std::deque<Experience>& experience = rollouts.experience();
    for (int time = 0; time <= SequenceLength(seat_.config); ++time) {
      for (size_t& place : places) {
        // The last time only supplies a target, and may be where an environment has got to.
        const Experience& step =
            place < experience.size() ? experience[place] : present[place - experience.size()];
        seat_.Observe(step.state, batch.observations);
        batch.actions.push_back(step.choices.actions[seat_.agent]);
        batch.rewards.push_back(step.rewards[seat_.agent]);
        batch.continues.push_back(step.last ? 0 : 1);
        place += rollouts.environments();
      }
    }
    return batch;
  }

  Seat seat_;
  QLearner learner_;
};

}  // namespace

std::unique_ptr<AgentTrainer> MakeAgentTrainer(const v1::TemporalConfig& config,
                                               const TemporalGame& game, int agent,
                                               AgentModel& model, const std::string& device) {
  const Seat seat{config, game, agent, model};
  if (config.trainer() == "iql") return std::make_unique<QTrainer>(seat, device);
  return std::make_unique<PpoTrainer>(seat, device);
}

}  // namespace agon::temporal

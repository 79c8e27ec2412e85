#include "methods/temporal/agent_trainers.h"

#include "base/random.h"
#include "learn/ppo.h"
#include "learn/q_learning.h"
#include "learn/torch_trainer.h"

namespace agon::temporal {
namespace {

constexpr double kPpoAdamEpsilon = 1e-5;

// What one agent saw in the states of a rollout, and could choose there.
class Viewpoint {
 public:
  Viewpoint(const TemporalGame& game, int agent) : game_(game), agent_(agent) {}

  int agent() const { return agent_; }

  void Observe(const std::string& state, ObservationRows& rows) {
    features_.clear();
    game_.Observe(state, agent_, features_);
    rows.Append({.features = features_});
  }

  void Mask(const std::string& state, ActionMasks& masks) {
    game_.LegalActions(state, agent_, legal_);
    masks.Append(legal_, game_.actions(agent_));
  }

 private:
  const TemporalGame& game_;
  int agent_;
  Features features_;
  std::vector<int> legal_;
};

class PpoTrainer final : public AgentTrainer {
 public:
  PpoTrainer(const v1::TemporalConfig& config, Viewpoint viewpoint, AgentModel& model,
             const std::string& device)
      : config_(config),
        viewpoint_(std::move(viewpoint)),
        ppo_(MakeSmallTrainer(model.network, model.adam, device), *model.network.layout) {}

  std::optional<Losses> Update(const Rollouts& rollouts, Moment moment, uint64_t seed) override {
    const v1::IppoConfig& ippo = config_.ippo();
    const PpoOptions options{.gamma = static_cast<float>(config_.gamma()),
                             .gae_lambda = static_cast<float>(ippo.gae_lambda()),
                             .epochs = ippo.epochs(),
                             .minibatches = ippo.minibatches(),
                             .normalize_by_minibatch = true,
                             .weights = {.clip = static_cast<float>(ippo.clip()),
                                         .value = static_cast<float>(ippo.value_weight()),
                                         .entropy = static_cast<float>(EntropyWeight(ippo, moment)),
                                         .kl = static_cast<float>(ippo.kl_weight())},
                             .adam = {.learning_rate = LearningRate(ippo, moment),
                                      .epsilon = kPpoAdamEpsilon,
                                      .max_gradient_norm = ippo.max_gradient_norm()}};
    std::deque<Trajectory> trajectories = TrajectoriesOf(rollouts);
    Rng rng(seed);
    return ppo_.Update(trajectories, options, rng);
  }

 private:
  // One for each environment, which ends where that has got to.
  std::deque<Trajectory> TrajectoriesOf(const Rollouts& rollouts) {
    const int agent = viewpoint_.agent();
    std::deque<Trajectory> trajectories(rollouts.environments());
    size_t index = 0;
    for (const Experience& step : rollouts.experience()) {
      Trajectory& trajectory = trajectories[index++ % trajectories.size()];
      viewpoint_.Observe(step.state, trajectory.observations);
      viewpoint_.Mask(step.state, trajectory.masks);
      trajectory.steps.push_back(
          {step.actions[agent], step.probabilities[agent], step.rewards[agent], step.last});
    }
    for (int i = 0; i < rollouts.environments(); ++i) {
      viewpoint_.Observe(rollouts.state(i), trajectories[i].observations);
      trajectories[i].steps.emplace_back();
    }
    return trajectories;
  }

  const v1::TemporalConfig& config_;
  Viewpoint viewpoint_;
  Ppo ppo_;
};

class QTrainer final : public AgentTrainer {
 public:
  QTrainer(const v1::TemporalConfig& config, Viewpoint viewpoint, AgentModel& model,
           SmallNetwork& target, std::string device)
      : config_(config),
        viewpoint_(std::move(viewpoint)),
        network_(model.network),
        target_network_(target),
        device_(std::move(device)),
        online_(MakeSmallTrainer(model.network, model.adam, device_)),
        target_(MakeSmallTrainer(target, unused_adam_, device_)) {}

  std::optional<Losses> Update(const Rollouts& rollouts, Moment moment, uint64_t seed) override {
    const v1::IqlConfig& iql = config_.iql();
    const int64_t updates = moment.update + 1;
    const int64_t starts = std::ssize(rollouts.experience()) -
                           int64_t{SequenceLength(config_) - 1} * rollouts.environments();
    if (starts <= 0 || updates * TrainingBudget(config_).steps_per_update < iql.learning_starts()) {
      return std::nullopt;
    }
    const AdamOptions adam{.learning_rate = iql.learning_rate(),
                           .max_gradient_norm = iql.max_gradient_norm()};
    Rng rng(seed);
    Losses losses;
    for (int step = 0; step < iql.gradient_steps(); ++step) {
      const double loss = LearnActionValues(Sample(rollouts, starts, rng), *network_.layout,
                                            config_.gamma(), adam, *online_, *target_);
      losses.value += loss / iql.gradient_steps();
    }
    online_->Save();
    if (updates % iql.target_every() == 0) {
      target_network_.weights = network_.weights;
      target_ = MakeSmallTrainer(target_network_, unused_adam_, device_);
    }
    return losses;
  }

 private:
  // A sequence may begin at any of the first `starts` steps of the experience.
  QSequences Sample(const Rollouts& rollouts, int64_t starts, Rng& rng) {
    const int count = config_.iql().batch_sequences();
    std::vector<size_t> places(count);
    for (size_t& place : places) place = rng.Below(starts);
    std::vector<Experience> present(rollouts.environments());
    for (int i = 0; i < rollouts.environments(); ++i) present[i].state = rollouts.state(i);
    const std::deque<Experience>& experience = rollouts.experience();

    QSequences sequences;
    std::vector<bool> has_ended(count);
    for (int time = 0; time <= SequenceLength(config_); ++time) {
      const bool burning_in = time < BurnIn(config_);
      SequenceBatch& batch = burning_in ? sequences.burn_in : sequences.batch;
      batch.widths.push_back(count);
      for (int i = 0; i < count; ++i) {
        // The last time only supplies a target, and may be where an environment has got to.
        const size_t place = places[i] + static_cast<size_t>(time) * rollouts.environments();
        const Experience& step =
            place < experience.size() ? experience[place] : present[place - experience.size()];
        viewpoint_.Observe(step.state, batch.observations);
        batch.restarts.push_back(has_ended[i]);
        has_ended[i] = step.last;
        if (burning_in) continue;
        const int agent = viewpoint_.agent();
        sequences.steps.push_back({step.actions[agent], step.rewards[agent], step.last});
        viewpoint_.Mask(step.state, sequences.masks);
      }
    }
    return sequences;
  }

  const v1::TemporalConfig& config_;
  Viewpoint viewpoint_;
  const SmallNetwork& network_;
  SmallNetwork& target_network_;
  std::string device_;
  AdamState unused_adam_;  // The target takes no steps.
  std::unique_ptr<SmallTrainer> online_;
  std::unique_ptr<SmallTrainer> target_;
};

}  // namespace

std::unique_ptr<AgentTrainer> MakeAgentTrainer(const v1::TemporalConfig& config,
                                               const TemporalGame& game, int agent,
                                               AgentModel& model, const std::string& device) {
  if (model.target)
    return std::make_unique<QTrainer>(config, Viewpoint(game, agent), model, *model.target, device);
  return std::make_unique<PpoTrainer>(config, Viewpoint(game, agent), model, device);
}

}  // namespace agon::temporal

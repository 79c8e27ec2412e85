#include "methods/temporal/exact_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/torch_trainer.h"
#include "math/softmax.h"
#include "methods/temporal/trained_model.h"

namespace agon::temporal {
namespace {

constexpr int64_t kMostStatesToTrainOn = 1'000'000;

absl::StatusOr<MirrorState> RestoreMirror(const v1::TemporalCarry::Mirror& saved,
                                          const WorldTable& world) {
  MirrorState state{.visits = {saved.visits().begin(), saved.visits().end()}};
  bool fits = saved.visits_size() == world.states() && saved.agents_size() == world.players();
  for (int i = 0; fits && i < world.players(); ++i) {
    const v1::TemporalCarry::Mirror::Agent& agent = saved.agents(i);
    state.agents.push_back({{agent.log_policy().begin(), agent.log_policy().end()},
                            {agent.log_magnet().begin(), agent.log_magnet().end()},
                            {agent.values().begin(), agent.values().end()}});
    fits = agent.log_policy_size() == world.SlotStarts(i).back() &&
           agent.log_magnet_size() == agent.log_policy_size() &&
           agent.values_size() == world.states();
  }
  if (fits) return state;
  return absl::DataLossError("the saved table does not fit the game");
}

// The running total of the decisions' chances to be in a minibatch. The square root gives more
// weight to rare ones, which a deviating agent could seek out.
std::vector<double> CumulativeWeights(const Choices& choices, std::span<const double> visits) {
  std::vector<double> weights(choices.slot_starts.size() - 1);
  for (size_t state = 0; state < visits.size(); ++state) {
    weights[choices.decision_of[state]] += visits[state];
  }
  for (double& weight : weights) weight = std::sqrt(weight);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return weights;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ExactTrainer>> ExactTrainer::Create(
    const v1::TemporalConfig& config, const Setup& setup, const v1::TemporalCarry& carry,
    Profile& profile, const std::string& device, const std::stop_token& stop) {
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<WorldTable> world,
                        Annotate(WorldTable::Of(setup.game, setup.paid, kMostStatesToTrainOn, stop),
                                 "temporal.ippo.exact_iterations must be 0"));
  MirrorState state;
  if (carry.has_mirror()) {
    AGON_ASSIGN_OR_RETURN(state, RestoreMirror(carry.mirror(), *world));
  } else {
    AGON_ASSIGN_OR_RETURN(const PolicyTable start,
                          AsTrainedModel(setup, profile)->ToTable(*world, stop));
    state = MirrorState::Start(*world, start);
  }
  return std::make_unique<ExactTrainer>(config, std::move(world), std::move(state), profile,
                                        device);
}

ExactTrainer::ExactTrainer(const v1::TemporalConfig& config, std::unique_ptr<WorldTable> world,
                           MirrorState state, Profile& profile, const std::string& device)
    : config_(config), world_(std::move(world)), state_(std::move(state)) {
  for (int agent = 0; agent < world_->players(); ++agent) {
    AgentModel& model = profile.agents[agent];
    Student& student = students_.emplace_back(MakeSmallTrainer(model.network, model.adam, device));
    world_->ForEachDecision(agent, [&](const Decision& decision) {
      student.observations.Append({.features = decision.features});
    });
  }
}

std::vector<Losses> ExactTrainer::Update(Moment moment, uint64_t seed) {
  const v1::IppoConfig& ippo = config_.ippo();
  const MirrorOptions options{.entropy = EntropyWeight(ippo, moment),
                              .kl = ippo.kl_weight(),
                              .magnet = ippo.magnet_weight(),
                              .magnet_rate = ippo.magnet_rate(),
                              .gamma = config_.gamma()};
  for (int i = 0; i < ippo.exact_iterations(); ++i) TakeMirrorStep(*world_, options, state_);

  const FlushDenormals flush;
  const AdamOptions adam{.learning_rate = LearningRate(ippo, moment),
                         .max_gradient_norm = ippo.max_gradient_norm()};
  Rng rng(seed);
  std::vector<Losses> losses(world_->players());
  for (int agent = 0; agent < world_->players(); ++agent) losses[agent] = Teach(agent, adam, rng);
  return losses;
}

// It takes as many gradient steps as PPO would, on minibatches of the same size.
Losses ExactTrainer::Teach(int agent, const AdamOptions& adam, Rng& rng) {
  const std::vector<double> targets = state_.PolicyOf(*world_, agent);
  const std::vector<double> weights = CumulativeWeights(world_->choices(agent), state_.visits);
  const int steps = config_.ippo().epochs() * config_.ippo().minibatches();
  std::vector<int> decisions(TrainingBudget(config_).steps_per_update /
                             config_.ippo().minibatches());
  Student& student = students_[agent];
  SequenceBatch batch{.widths = {static_cast<int>(decisions.size())}};
  Losses mean;
  for (int step = 0; step < steps; ++step) {
    // Evenly spaced draws vary less than independent ones.
    const double spacing = weights.back() / static_cast<double>(decisions.size());
    double draw = rng.Uniform() * spacing;
    batch.observations.Clear();
    for (int& decision : decisions) {
      decision = static_cast<int>(std::lower_bound(weights.begin(), weights.end() - 1, draw) -
                                  weights.begin());
      batch.observations.Append(student.observations[decision]);
      draw += spacing;
    }
    student.trainer->Forward(batch);
    const Losses losses = Differentiate(agent, decisions, targets);
    student.trainer->Learn(batch, adam);
    mean.policy += losses.policy / steps;
    mean.entropy += losses.entropy / steps;
  }
  student.trainer->Save();
  return mean;
}

// d KL(target, policy) / d logit[a] = policy(a) − target(a).
Losses ExactTrainer::Differentiate(int agent, std::span<const int> decisions,
                                   std::span<const double> targets) {
  constexpr double kTiny = 1e-30;
  const Choices& choices = world_->choices(agent);
  const std::span<const float> logits = students_[agent].trainer->output(kPolicyOutput);
  const std::span<float> gradients = students_[agent].trainer->GradientOf(kPolicyOutput);
  const double share = 1 / static_cast<double>(decisions.size());
  std::vector<float> policy;
  Losses losses;
  for (size_t row = 0; row < decisions.size(); ++row) {
    const int32_t first = choices.slot_starts[decisions[row]];
    const auto place = [&](size_t i) {
      return row * choices.actions + choices.action_of[first + i];
    };
    policy.resize(choices.slot_starts[decisions[row] + 1] - first);
    for (size_t i = 0; i < policy.size(); ++i) policy[i] = logits[place(i)];
    Softmax(policy);
    for (size_t i = 0; i < policy.size(); ++i) {
      const double target = targets[first + i];
      const double log_policy = std::log(policy[i] + kTiny);
      gradients[place(i)] = static_cast<float>(share * (policy[i] - target));
      losses.policy += share * target * (std::log(target) - log_policy);
      losses.entropy -= share * policy[i] * log_policy;
    }
  }
  return losses;
}

void ExactTrainer::Save(v1::TemporalCarry& carry) const {
  v1::TemporalCarry::Mirror& saved = *carry.mutable_mirror();
  saved.mutable_visits()->Add(state_.visits.begin(), state_.visits.end());
  for (const auto& [log_policy, log_magnet, values] : state_.agents) {
    v1::TemporalCarry::Mirror::Agent& agent = *saved.add_agents();
    agent.mutable_log_policy()->Add(log_policy.begin(), log_policy.end());
    agent.mutable_log_magnet()->Add(log_magnet.begin(), log_magnet.end());
    agent.mutable_values()->Add(values.begin(), values.end());
  }
}

}  // namespace agon::temporal

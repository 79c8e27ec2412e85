// The learners' gradients, against finite differences of the plain forward pass.

#include <cmath>
#include <numbers>

#include "base/random.h"
#include "learn/ppo.h"
#include "learn/q_learning.h"
#include "learn/torch_trainer.h"
#include "math/softmax.h"
#include "tests/support/gpu.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

constexpr int kInputs = 9;
constexpr int kActions = 3;
// After Adam's first step, its first moments are this share of the gradient.
constexpr double kFirstMomentShare = 0.1;

using TrainerMaker = std::function<std::unique_ptr<SmallTrainer>(SmallNetwork&, AdamState&)>;

TrainerMaker TorchOn(const std::string& device) {
  return [device](SmallNetwork& network, AdamState& adam) {
    return MakeTorchTrainer(network, adam, device);
  };
}

// With `value_first`, playing it gives the critic's value.
SmallNetwork Toy(const char* output, bool recurrent, uint64_t seed, bool value_first = false) {
  Graph graph({.channels = kInputs}, MatrixOrder::kInputsFirst);
  const LayerOptions tanh = {.activation = Activation::kTanh};
  const LayerId first = graph.Dense("first", kInputLayer, 4, tanh);
  const LayerId core =
      recurrent ? graph.Gru("core", first, 4) : graph.Dense("core", first, 4, tanh);
  const LayerId actor = graph.Dense("actor", core, kActions);
  const LayerId critic = graph.Dense("critic", core, 1);
  if (value_first) graph.Output(kValueOutput, critic);
  graph.Output(output, actor);
  if (!value_first) graph.Output(kValueOutput, critic);
  SmallNetwork network = SmallNetwork::Untrained(SmallLayout::Of(std::move(graph)), seed);
  Rng rng(seed);
  for (float& weight : network.weights) weight += static_cast<float>(0.1 * rng.Normal());
  return network;
}

// The last input is never seen.
void AppendRandomRow(Rng& rng, ObservationRows& rows) {
  Features features;
  for (int i = kInputs - 2; i >= 0; --i) {
    if (rng.Below(2) == 0) features.push_back({i, static_cast<float>(rng.Uniform())});
  }
  rows.Append({.features = features});
}

std::vector<float> Outputs(const SmallNetwork& network, const Observation& observation,
                           std::span<float> hidden_state = {}) {
  std::vector<float> outputs(network.layout->actions());
  network.Forward(observation, hidden_state, outputs);
  return outputs;
}

void ExpectGradient(Floats& weights, std::span<const float> moments,
                    const std::function<double()>& loss) {
  constexpr float kNudge = 1e-3;
  double largest = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    const float weight = std::exchange(weights[i], weights[i] + kNudge);
    const double above = loss();
    weights[i] = weight - kNudge;
    const double gradient = (above - loss()) / (2 * kNudge);
    weights[i] = weight;
    EXPECT_NEAR(moments[i] / kFirstMomentShare, gradient, 1e-3) << i;
    largest = std::max(largest, std::abs(gradient));
  }
  EXPECT_GT(largest, 0.03);
}

struct Differentiated {
  Differentiated(std::span<const PpoStep> steps, const PpoWeights& weights,
                 std::span<const float> logits, std::span<const float> values,
                 std::span<const float> magnet = {})
      : logit_gradients(logits.size()),
        value_gradients(values.size()),
        losses(DifferentiatePpo(steps, weights, AdvantageMoments(steps),
                                {logits, values, logit_gradients, value_gradients, magnet})) {}

  std::vector<float> logit_gradients;
  std::vector<float> value_gradients;
  Losses losses;
};

TEST(Ppo, AdvantagesStopAtAnEpisodesEndAndBootstrapElsewhere) {
  std::vector<PpoStep> steps = {{.reward = 1, .last = true}, {.reward = 1}, {.reward = 2}};
  EstimateAdvantages(std::array{3.0F, 1.0F, 2.0F, 8.0F}, 0.5, 0.25, steps);
  const auto has = [](float advantage) { return testing::Field(&PpoStep::advantage, advantage); };
  EXPECT_THAT(steps, ElementsAre(has(-2), has(1.5), has(4)));
}

TEST(Ppo, ClippedStepsGiveNoGradient) {
  // Both ratios are 2, and both values have moved by 1.
  const std::vector<PpoStep> steps = {{.probability = 0.25, .advantage = 1},
                                      {.probability = 0.25, .advantage = -1}};
  const Differentiated result(steps, {.clip = 0.25, .value = 0.5}, std::vector<float>(4),
                              std::vector<float>{1, 1});
  EXPECT_THAT(result.logit_gradients, ElementsAre(0, 0, 0.5, -0.5));
  EXPECT_THAT(result.value_gradients, ElementsAre(0, 0.5));
  EXPECT_FLOAT_EQ(result.losses.policy, (2 - 1.25) / 2);
  EXPECT_FLOAT_EQ(result.losses.value, (0.75 * 0.75 + 4) / 4);
  EXPECT_FLOAT_EQ(result.losses.entropy, std::numbers::ln2);
}

// In every third step, the last action is illegal.
void CheckPpoGradients(const TrainerMaker& make_trainer, ValueLoss value_loss) {
  constexpr int kSteps = 12;
  Rng rng(1);
  SmallNetwork network = Toy(kPolicyOutput, /*recurrent=*/false, 1);
  SmallNetwork critic = Toy(kPolicyOutput, /*recurrent=*/false, 1, /*value_first=*/true);
  std::deque<Trajectory> trajectories(1);
  Trajectory& played = trajectories[0];
  for (int row = 0; row <= kSteps; ++row) {
    const auto legal = row % 3 == 0 ? std::vector{0, 1} : std::vector{0, 1, 2};
    AppendRandomRow(rng, played.observations);
    played.masks.Append(legal, kActions);
    std::vector<float> policy = Outputs(network, played.observations[row]);
    policy.resize(legal.size());
    Softmax(policy);
    const auto action = static_cast<int>(rng.Below(legal.size()));
    // On both sides of the clip, but not so near that a nudge would cross it.
    const float ratio = std::array{0.6F, 0.9F, 1.1F, 1.5F}[row % 4];
    played.steps.push_back({action, policy[action] / ratio, static_cast<float>(rng.Normal()),
                            row < kSteps && rng.Below(4) == 0});
    for (int i = 0; i < kActions; ++i)
      played.magnet_log_probabilities.push_back(-0.5F * static_cast<float>((row + i) % 4));
  }
  const PpoOptions options{
      .gamma = 0.9F,
      .gae_lambda = 0.8F,
      .epochs = 1,
      .minibatches = 1,
      .weights = {0.2F, 0.5F, 0.1F, value_loss, /*kl=*/0.3F, /*magnet=*/0.4F, /*barrier=*/0.2F},
      .adam = {.max_gradient_norm = 1e6}};
  AdamState adam;
  Ppo(make_trainer(network, adam), *network.layout).Update(trajectories, options, rng);

  const auto loss = [&] {
    critic.weights = network.weights;
    std::vector<float> logits;
    std::vector<float> values;
    for (int row = 0; row < kSteps; ++row) {
      std::ranges::copy(Outputs(network, played.observations[row]), std::back_inserter(logits));
      if (row % 3 == 0) logits.back() = -1e4;
      values.push_back(Outputs(critic, played.observations[row])[0]);
    }
    const Losses losses = Differentiated(std::span(played.steps).first(kSteps), options.weights,
                                         logits, values, played.magnet_log_probabilities)
                              .losses;
    return losses.policy + 0.5 * losses.value - 0.1 * losses.entropy;
  };
  EXPECT_NEAR(played.steps[5].value, Outputs(critic, played.observations[5])[0], 1e-3);
  ExpectGradient(network.weights, adam.first_moments, loss);
}

constexpr int kSequences = 2;
constexpr int kLength = 7;

struct Replayed {
  ObservationRows observations;
  std::vector<QSequences::Step> steps;
};

// Double Q-learning's loss for one sequence, in which the first action is legal only at even times.
// All that no gradient flows through comes from `frozen`.
double SequenceLoss(const std::array<const SmallNetwork*, 3>& online_frozen_target,
                    const Replayed& replayed, int burn_in, int sequence) {
  const auto& networks = online_frozen_target;
  std::vector hidden(networks.size(), std::vector<float>(networks[0]->layout->hidden_size()));
  std::array<std::vector<float>, 3> outputs;
  double sum = 0;
  double error = 0;
  for (int time = 0; time < kLength; ++time) {
    const int row = time * kSequences + sequence;
    const QSequences::Step& step = replayed.steps[row];
    if (time == burn_in) hidden[0] = hidden[1];
    for (size_t i = 0; i < networks.size(); ++i) {
      outputs[i] = Outputs(*networks[i], replayed.observations[row], hidden[i]);
      if (step.last) std::ranges::fill(hidden[i], 0.0F);
    }
    if (time > burn_in) {
      const auto best = std::max_element(outputs[1].begin() + time % 2, outputs[1].end());
      const float later = outputs[2][best - outputs[1].begin()];
      sum += std::pow(error - (replayed.steps[row - kSequences].last ? 0 : 0.9 * later), 2);
    }
    error = outputs[0][step.action] - step.reward;
  }
  return sum;
}

QSequences SplitAt(int burn_in, const Replayed& replayed) {
  QSequences sequences;
  for (int row = 0; row < kSequences * kLength; ++row) {
    const int time = row / kSequences;
    SequenceBatch& batch = time < burn_in ? sequences.burn_in : sequences.batch;
    if (row % kSequences == 0) batch.widths.push_back(kSequences);
    batch.observations.Append(replayed.observations[row]);
    batch.restarts.push_back(time > 0 && replayed.steps[row - kSequences].last);
    if (time < burn_in) continue;
    sequences.steps.push_back(replayed.steps[row]);
    sequences.masks.Append(time % 2 == 0 ? std::vector{0, 1, 2} : std::vector{1, 2}, kActions);
  }
  return sequences;
}

void CheckQGradients(const TrainerMaker& make_trainer, bool recurrent) {
  const int burn_in = recurrent ? 2 : 0;
  Rng rng(2);
  Replayed replayed;
  for (int row = 0; row < kSequences * kLength; ++row) {
    AppendRandomRow(rng, replayed.observations);
    replayed.steps.push_back({static_cast<int>(rng.Below(kActions)),
                              static_cast<float>(rng.Normal()), row == 3 || row == 6});
  }
  SmallNetwork network = Toy(kActionValuesOutput, recurrent, 1);
  SmallNetwork target = Toy(kActionValuesOutput, recurrent, 2);
  const SmallNetwork frozen = network;
  const auto learn = [&](const AdamOptions& options, AdamState& adam) {
    AdamState unused;
    const auto online = make_trainer(network, adam);
    const double loss = LearnActionValues(SplitAt(burn_in, replayed), *network.layout, 0.9, options,
                                          *online, *make_trainer(target, unused));
    online->Save();
    return loss;
  };
  const auto loss = [&] {
    const std::array<const SmallNetwork*, 3> networks = {&network, &frozen, &target};
    return (SequenceLoss(networks, replayed, burn_in, 0) +
            SequenceLoss(networks, replayed, burn_in, 1)) /
           (kSequences * (kLength - 1 - burn_in));
  };
  AdamState adam;
  const double reported = learn({.max_gradient_norm = 1e6}, adam);
  EXPECT_NEAR(reported, loss(), 1e-5);
  ExpectGradient(network.weights, adam.first_moments, loss);

  AdamState clipped;
  learn({.learning_rate = 0.01, .max_gradient_norm = 0.05}, clipped);
  double squares = 0;
  for (const float moment : clipped.first_moments) squares += moment * moment;
  EXPECT_NEAR(std::sqrt(squares), 0.05 * kFirstMomentShare, 1e-7);
  EXPECT_NE(network.weights, frozen.weights);
}

TEST(Ppo, ItsGradientsAreThoseOfItsLoss) {
  for (const ValueLoss loss : {ValueLoss::kClipped, ValueLoss::kSquared, ValueLoss::kHuber}) {
    CheckPpoGradients(MakeKernelTrainer, loss);
    CheckPpoGradients(TorchOn("cpu"), loss);
  }
}

TEST(QLearning, ItsGradientsAreThoseOfItsLossAndStopAtBurnInAndEpisodeEnds) {
  for (const bool recurrent : {false, true}) {
    CheckQGradients(MakeKernelTrainer, recurrent);
    CheckQGradients(TorchOn("cpu"), recurrent);
  }
}

TEST_F(OnAGpu, SmallLearnersHaveTheSameGradients) {
  CheckPpoGradients(TorchOn(device_), ValueLoss::kClipped);
  CheckQGradients(TorchOn(device_), /*recurrent=*/true);
}

}  // namespace
}  // namespace agon

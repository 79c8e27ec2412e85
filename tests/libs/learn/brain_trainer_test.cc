// The written-out backward pass and Adam, against LibTorch's.

#include "learn/evolution/brain_trainer.h"

#include "ATen/ops/_fused_adam.h"
#include "ATen/ops/addmm.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/gru_cell.h"
#include "ATen/ops/huber_loss.h"
#include "ATen/ops/layer_norm.h"
#include "ATen/ops/zeros_like.h"
#include "absl/cleanup/cleanup.h"
#include "base/random.h"
#include "learn/flat_parameters.h"
#include "learn/ppo_math.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

using Layer = BrainShape::Layer;

constexpr float kClip = 0.2;
constexpr float kEntropyWeight = 0.3;
constexpr float kValueWeight = 0.5;
constexpr int kRows = 13;

at::Tensor Copy(std::span<const float> values) { return ToDevice(values, at::kCPU); }

struct Problem {
  Problem(const BrainShape& shape, Rng& rng) : state{Brain::Untrained(shape, rng.Next())} {
    const auto noise = [&] { return static_cast<float>(rng.Normal()); };
    for (float& weight : state.brain.weights) weight += 0.05F * noise();
    batch.widths = {3, 3, 3, 2, 1, 1};
    std::generate_n(std::back_inserter(batch.observations), kRows * shape.inputs, noise);
    std::generate_n(std::back_inserter(batch.memories), 3 * kBrainUnits, noise);
    for (PpoStep& step : steps) {
      step = {.action = static_cast<int>(rng.Below(shape.actions)),
              .probability = static_cast<float>(0.1 + 0.3 * rng.Uniform()),
              .value = noise(),
              .advantage = noise()};
    }
  }

  LearnedState state;
  SequenceBatch batch;
  std::array<PpoStep, kRows> steps;
};

// The logits and the values.
std::pair<at::Tensor, at::Tensor> TorchForward(const at::Tensor& flat, const Problem& problem) {
  const BrainShape& shape = *problem.state.brain.shape;
  const auto weight = [&](const Layer& layer) {
    return flat.slice(0, layer.offset, layer.biases()).view({layer.inputs, layer.outputs});
  };
  const auto bias = [&](const Layer& layer) { return flat.slice(0, layer.biases(), layer.end()); };
  at::Tensor features = Copy(problem.batch.observations).view({kRows, -1});
  if (shape.recurrent) {
    features = at::layer_norm(features, {shape.inputs}, weight(shape.norm)[0], bias(shape.norm));
    at::Tensor memory = Copy(problem.batch.memories).view({-1, kBrainUnits});
    std::vector<at::Tensor> outputs;
    int row = 0;
    for (const int width : problem.batch.widths) {
      memory = at::gru_cell(features.narrow(0, row, width), memory.narrow(0, 0, width),
                            weight(shape.gru_input).t(), weight(shape.gru_memory).t(),
                            bias(shape.gru_input), bias(shape.gru_memory));
      outputs.push_back(memory);
      row += width;
    }
    features = at::cat(outputs);
  }
  const auto head = [&](const BrainShape::Head& layers, at::Tensor x) {
    for (const Layer& layer : layers) {
      x = at::addmm(bias(layer), &layer == layers.data() ? x : x.relu(), weight(layer));
    }
    return x;
  };
  return {head(shape.actor, features), head(shape.critic, features.detach()).view(-1)};
}

at::Tensor TorchLoss(const at::Tensor& flat, const Problem& problem, ValueLoss kind) {
  const auto [logits, values] = TorchForward(flat, problem);
  const at::Tensor logs = logits.log_softmax(1);
  at::Tensor loss = logs.exp().mul(logs).sum().mul(kEntropyWeight);
  for (int i = 0; i < kRows; ++i) {
    const PpoStep& step = problem.steps[i];
    const at::Tensor ratio = logs[i][step.action].exp().div(step.probability);
    const at::Tensor clipped = ratio.clamp(1 - kClip, 1 + kClip);
    const at::Tensor error = values[i].sub(step.value + step.advantage);
    const at::Tensor value_loss = kind == ValueLoss::kHuber
                                      ? at::huber_loss(error, at::zeros_like(error))
                                      : error.square().div(2);
    loss = loss.sub(ratio.mul(step.advantage).minimum(clipped.mul(step.advantage)))
               .add(value_loss, kValueWeight);
  }
  return loss.div(kRows);
}

void Differentiate(Problem& problem, BrainTrainer& trainer, ValueLoss kind) {
  const BrainTrainer::Outputs outputs = trainer.Forward(problem.batch);
  DifferentiatePpo(problem.steps, {kClip, kValueWeight, kEntropyWeight, kind, Moments()},
                   outputs.logits, outputs.values);
  trainer.Backward(problem.batch);
}

double Farthest(const at::Tensor& a, const at::Tensor& b) {
  return a.sub(b).abs().max().item<double>();
}

TEST(BrainTrainer, HasLibTorchsGradientsForEveryBrainAndVectorWidth) {
  const absl::Cleanup restore = [] { LimitVectorLanes(16); };
  Rng rng(1);
  for (int round = 0; round < 12; ++round) {
    LimitVectorLanes(4 << round % 3);
    const BrainShape& shape = BrainShape::Of(kSides[round % 2], round % 4 < 2);
    const ValueLoss kind = shape.side == kPrey ? ValueLoss::kHuber : ValueLoss::kSquared;
    Problem problem(shape, rng);
    const at::Tensor flat = Copy(problem.state.brain.weights).requires_grad_(true);
    TorchLoss(flat, problem, kind).backward();
    BrainTrainer trainer(problem.state);
    Differentiate(problem, trainer, kind);
    for (const Layer& layer : shape.layers) {
      const at::Tensor expected = flat.grad().slice(0, layer.offset, layer.end());
      const auto size = expected.abs().max().item<double>();
      EXPECT_GT(size, 1e-4) << layer.name;
      EXPECT_LT(Farthest(Copy(trainer.gradients()).slice(0, layer.offset, layer.end()), expected),
                1e-4 * size)
          << round << " " << layer.name;
    }
  }
}

TEST(BrainTrainer, PlayingGivesLibTorchsLogits) {
  Rng rng(2);
  for (const bool recurrent : {false, true}) {
    const Problem problem(BrainShape::Of(kPrey, recurrent), rng);
    const Brain& brain = problem.state.brain;
    const at::Tensor expected = TorchForward(Copy(brain.weights), problem).first;
    BrainMemory memory;
    std::copy_n(problem.batch.memories.begin(), kBrainUnits, memory.begin());
    std::vector<float> logits(brain.shape->actions);
    int row = 0;
    for (const int width : problem.batch.widths) {
      brain.Forward(std::span(problem.batch.observations).subspan(row * brain.shape->inputs),
                    memory, logits);
      EXPECT_LT(Farthest(Copy(logits), expected[row]), 1e-4);
      row += width;
    }
  }
}

TEST(BrainTrainer, StepsAsLibTorchsAdamDoesWithTheCriticClippedApart) {
  Rng rng(3);
  const BrainShape& shape = BrainShape::Of(kPrey, true);
  Problem problem(shape, rng);
  BrainTrainer trainer(problem.state);
  const at::Tensor weights = Copy(problem.state.brain.weights);
  const at::Tensor first = at::zeros_like(weights);
  const at::Tensor second = at::zeros_like(weights);
  const at::Tensor of_critic = at::zeros_like(weights);
  for (const Layer& layer : shape.critic) of_critic.slice(0, layer.offset, layer.end()).fill_(1);
  for (const double max_norm : {0.05, 1e3, 0.2}) {
    Differentiate(problem, trainer, ValueLoss::kHuber);
    const auto clip = [&](const at::Tensor& part) {
      return part.div(part.norm().div(max_norm).clamp_min(1));
    };
    const at::Tensor all = Copy(trainer.gradients());
    const at::Tensor clipped = clip(all.mul(of_critic)).add(clip(all.sub(all.mul(of_critic))));
    trainer.Step(1e-3, max_norm);
    const at::Tensor step = at::zeros_like(weights[0]).fill_(problem.state.optimizer_steps);
    at::_fused_adam_(weights, clipped, first, second, {}, step, 1e-3, 0.9, 0.999, 0, 1e-8, false,
                     false);
    EXPECT_LT(Farthest(Copy(problem.state.brain.weights), weights), 1e-6);
    EXPECT_LT(Farthest(Copy(problem.state.first_moments), first), 1e-6);
  }
}

}  // namespace
}  // namespace agon

#include "learn/evolution/brain_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/dense.h"

namespace agon {
namespace {

using Layer = BrainShape::Layer;

constexpr float kBeta1 = 0.9;
constexpr float kBeta2 = 0.999;
constexpr float kEpsilon = 1e-8;

// Never shrinks, so that batches of changing sizes clear no memory.
float* Room(Floats& buffer, int rows, int columns) {
  buffer.resize(std::max(buffer.size(), static_cast<size_t>(rows) * columns));
  return buffer.data();
}

float SumOfSquares(std::span<const float> values) {
  std::array<float, 64> sums{};
  const size_t whole = values.size() - values.size() % sums.size();
  Vectorized([&](auto /*lanes*/) {
    auto local = sums;
    for (size_t i = 0; i < whole; i += local.size()) {
      for (size_t j = 0; j < local.size(); ++j) local[j] += values[i + j] * values[i + j];
    }
    sums = local;
  });
  for (size_t i = whole; i < values.size(); ++i) sums[i - whole] += values[i] * values[i];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

// One step of one sequence. `error` is that of the GRU's output, and becomes the part of its
// memory's that bypasses the gates. `gates` and `recalled` become the errors of its two layers'
// outputs.
void DifferentiateGru(float* gates, float* recalled, const float* memory, float* error) {
  constexpr int kUpdate = kBrainUnits;
  constexpr int kFresh = 2 * kBrainUnits;
  AGON_INDEPENDENT_ITERATIONS
  for (int i = 0; i < kBrainUnits; ++i) {
    const float reset = gates[i];
    const float update = gates[kUpdate + i];
    const float fresh = gates[kFresh + i];
    const float of_fresh = error[i] * (1 - update) * (1 - fresh * fresh);
    gates[i] = recalled[i] = of_fresh * recalled[kFresh + i] * reset * (1 - reset);
    gates[kUpdate + i] = recalled[kUpdate + i] =
        error[i] * (memory[i] - fresh) * update * (1 - update);
    gates[kFresh + i] = of_fresh;
    recalled[kFresh + i] = of_fresh * reset;
    error[i] *= update;
  }
}

}  // namespace

BrainTrainer::BrainTrainer(LearnedState& state)
    : state_(state), brain_(state.brain), shape_(*brain_.shape), gradients_(shape_.size()) {}

BrainTrainer::Outputs BrainTrainer::Forward(const SequenceBatch& batch) {
  rows_ = static_cast<int>(batch.observations.size()) / shape_.inputs;
  if (shape_.recurrent) ForwardCore(batch);
  ForwardHead(shape_.actor, Features(batch), actor_);
  ForwardHead(shape_.critic, Features(batch), critic_);
  return {std::span(actor_.back()).first(rows_ * shape_.actions),
          std::span(critic_.back()).first(rows_)};
}

void BrainTrainer::Backward(const SequenceBatch& batch) {
  BackwardHead(shape_.critic, Features(batch), critic_);
  BackwardHead(shape_.actor, Features(batch), actor_);
  if (shape_.recurrent) BackwardCore(batch);
}

std::span<const float> BrainTrainer::Values(std::span<const float> features) {
  rows_ = static_cast<int>(features.size()) / shape_.features();
  ForwardHead(shape_.critic, features.data(), critic_);
  return std::span(critic_.back()).first(rows_);
}

void BrainTrainer::Step(double learning_rate, double max_norm) {
  state_.first_moments.resize(shape_.size());
  state_.second_moments.resize(shape_.size());
  const auto steps = static_cast<double>(++state_.optimizer_steps);
  const double correction = std::sqrt(1 - std::pow(kBeta2, steps));
  const auto rate = static_cast<float>(learning_rate * correction / (1 - std::pow(kBeta1, steps)));
  const auto epsilon = static_cast<float>(kEpsilon * correction);
  std::array<double, 2> squares{};
  for (const Layer& layer : shape_.layers) {
    squares[layer.of_critic ? 1 : 0] +=
        SumOfSquares(std::span(gradients_).subspan(layer.offset, layer.end() - layer.offset));
  }
  for (const Layer& layer : shape_.layers) {
    const double norm = std::sqrt(squares[layer.of_critic ? 1 : 0]);
    const auto scale = static_cast<float>(norm > max_norm ? max_norm / norm : 1);
    Vectorized([=, begin = layer.offset, end = layer.end(), gradients = gradients_.data(),
                first = state_.first_moments.data(), second = state_.second_moments.data(),
                weights = state_.brain.weights.data()](auto /*lanes*/) {
      AGON_INDEPENDENT_ITERATIONS
      for (int i = begin; i < end; ++i) {
        const float gradient = scale * gradients[i];
        first[i] = kBeta1 * first[i] + (1 - kBeta1) * gradient;
        second[i] = kBeta2 * second[i] + (1 - kBeta2) * gradient * gradient;
        weights[i] -= rate * first[i] / (std::sqrt(second[i]) + epsilon);
      }
    });
  }
}

const float* BrainTrainer::Features(const SequenceBatch& batch) const {
  return shape_.recurrent ? memory_after_.data() : batch.observations.data();
}

void BrainTrainer::ForwardCore(const SequenceBatch& batch) {
  const int inputs = shape_.inputs;
  float* standardized = Room(standardized_, rows_, inputs);
  float* normalized = Room(normalized_, rows_, inputs);
  for (int i = 0; i < rows_ * inputs; i += inputs) {
    brain_.Normalize(&batch.observations[i], standardized + i, normalized + i);
  }
  float* gates = Room(gates_, rows_, kGateUnits);
  brain_.Apply(shape_.gru_input, normalized, rows_, gates);

  float* recalled = Room(recalled_, rows_, kGateUnits);
  float* before = Room(memory_before_, rows_, kBrainUnits);
  float* after = Room(memory_after_, rows_, kBrainUnits);
  const float* memory = batch.memories.data();
  for (const int width : batch.widths) {
    std::copy_n(memory, width * kBrainUnits, before);
    brain_.Apply(shape_.gru_memory, before, width, recalled);
    StepGru(gates, recalled, before, width, after);
    memory = after;
    gates += width * kGateUnits;
    recalled += width * kGateUnits;
    before += width * kBrainUnits;
    after += width * kBrainUnits;
  }
}

void BrainTrainer::BackwardCore(const SequenceBatch& batch) {
  float* errors = Room(errors_, rows_, kBrainUnits);
  TransposeWeights(shape_.actor[0]);
  PassBack(shape_.actor[0], actor_[0].data(), rows_, errors);

  TransposeWeights(shape_.gru_memory);
  float* carried = Room(carried_, batch.widths[0], kBrainUnits);
  int row = rows_;
  for (size_t time = batch.widths.size(); time-- > 0;) {
    const int width = batch.widths[time];
    row -= width;
    Vectorized([&](auto /*lanes*/) {
      for (int r = row; r < row + width; ++r) {
        DifferentiateGru(&gates_[r * kGateUnits], &recalled_[r * kGateUnits],
                         &memory_before_[r * kBrainUnits], errors + r * kBrainUnits);
      }
    });
    if (time == 0) break;
    PassBack(shape_.gru_memory, &recalled_[row * kGateUnits], width, carried);
    const float* bypassed = errors + row * kBrainUnits;
    float* earlier = errors + (row - batch.widths[time - 1]) * kBrainUnits;
    for (int i = 0; i < width * kBrainUnits; ++i) earlier[i] += bypassed[i] + carried[i];
  }
  WeightGradients(shape_.gru_memory, memory_before_.data(), recalled_.data());
  WeightGradients(shape_.gru_input, normalized_.data(), gates_.data());

  TransposeWeights(shape_.gru_input);
  PassBack(shape_.gru_input, gates_.data(), rows_, errors);
  const int inputs = shape_.inputs;
  float* gains = &gradients_[shape_.norm.offset];
  float* biases = &gradients_[shape_.norm.biases()];
  std::fill_n(gains, 2 * inputs, 0.0F);
  for (int first = 0; first < rows_ * inputs; first += inputs) {
    for (int i = 0; i < inputs; ++i) {
      gains[i] += errors[first + i] * standardized_[first + i];
      biases[i] += errors[first + i];
    }
  }
}

void BrainTrainer::ForwardHead(const BrainShape::Head& head, const float* features,
                               Activations& outputs) const {
  for (size_t i = 0; i < head.size(); ++i) {
    brain_.Apply(head[i], i == 0 ? features : outputs[i - 1].data(), rows_,
                 Room(outputs[i], rows_, head[i].outputs), /*rectified=*/i + 1 < head.size());
  }
}

// Replaces each layer's outputs with their errors.
void BrainTrainer::BackwardHead(const BrainShape::Head& head, const float* features,
                                Activations& outputs) {
  for (size_t i = head.size() - 1; i > 0; --i) {
    const Layer& layer = head[i];
    float* inputs = outputs[i - 1].data();
    WeightGradients(layer, inputs, outputs[i].data());
    float* errors = Room(errors_, rows_, layer.inputs);
    TransposeWeights(layer);
    PassBack(layer, outputs[i].data(), rows_, errors);
    Vectorized([=, count = rows_ * layer.inputs](auto /*lanes*/) {
      for (int j = 0; j < count; ++j) {
        const float error = errors[j];
        inputs[j] = inputs[j] > 0 ? error : 0;
      }
    });
  }
  WeightGradients(head[0], features, outputs[0].data());
}

void BrainTrainer::WeightGradients(const Layer& layer, const float* inputs, const float* errors) {
  Multiply({.left = inputs,
            .right = errors,
            .out = &gradients_[layer.offset],
            .rows = layer.inputs,
            .depth = rows_,
            .columns = layer.outputs,
            .left_transposed = true});
  Vectorized([=, rows = rows_, size = layer.outputs,
              biases = &gradients_[layer.biases()]](auto /*lanes*/) {
    std::fill_n(biases, size, 0.0F);
    for (int first = 0; first < rows * size; first += size) {
      AGON_INDEPENDENT_ITERATIONS
      for (int i = 0; i < size; ++i) biases[i] += errors[first + i];
    }
  });
}

void BrainTrainer::TransposeWeights(const Layer& layer) {
  Transpose(&brain_.weights[layer.offset], layer.inputs, layer.outputs,
            Room(transposed_, layer.outputs, layer.inputs));
}

// From the errors of a layer's outputs to those of its inputs. Follows TransposeWeights.
void BrainTrainer::PassBack(const Layer& layer, const float* errors, int rows, float* out) const {
  Multiply({.left = errors,
            .right = transposed_.data(),
            .out = out,
            .rows = rows,
            .depth = layer.outputs,
            .columns = layer.inputs});
}

}  // namespace agon

#pragma once

// Gradient descent for a Brain. The backward pass is written out: a minibatch is a few dozen rows
// in sixteen dependent steps, for which LibTorch's calls would cost far more than their arithmetic.

#include <array>
#include <span>
#include <vector>

#include "nn/brain_file.h"

namespace agon {

// Sequences, longest first, laid out by time and then by sequence.
struct SequenceBatch {
  // For each time, the sequences that are still going.
  std::vector<int> widths;
  // One row a step.
  std::vector<float> observations;
  // One row a sequence: what it starts from.
  std::vector<float> memories;
};

class BrainTrainer {
 public:
  // `state` must outlive the trainer, whose steps update it.
  explicit BrainTrainer(LearnedState& state);

  // A row for each of the batch's.
  struct Outputs {
    std::span<float> logits;
    std::span<float> values;
  };

  // The caller replaces the outputs with a loss's gradients, and calls Backward with the same
  // batch. The critic's do not reach the core.
  Outputs Forward(const SequenceBatch& batch);
  void Backward(const SequenceBatch& batch);

  std::span<const float> gradients() const { return gradients_; }

  // Adam. The critic's gradients, and all the others, are each first scaled down to `max_norm`.
  void Step(double learning_rate, double max_norm);

  // The critic alone, on rows of what it reads.
  std::span<const float> Values(std::span<const float> features);

 private:
  // Each layer's outputs.
  using Activations = std::array<Floats, 3>;

  const float* Features(const SequenceBatch& batch) const;
  void ForwardCore(const SequenceBatch& batch);
  void BackwardCore(const SequenceBatch& batch);
  void ForwardHead(const BrainShape::Head& head, const float* features, Activations& outputs) const;
  void BackwardHead(const BrainShape::Head& head, const float* features, Activations& outputs);
  void WeightGradients(const BrainShape::Layer& layer, const float* inputs, const float* errors);
  void TransposeWeights(const BrainShape::Layer& layer);
  void PassBack(const BrainShape::Layer& layer, const float* errors, int rows, float* out) const;

  LearnedState& state_;
  const Brain& brain_;
  const BrainShape& shape_;
  Floats gradients_;

  int rows_ = 0;
  Floats standardized_;
  Floats normalized_;
  Floats gates_;
  Floats recalled_;
  Floats memory_before_;
  Floats memory_after_;
  Activations actor_;
  Activations critic_;
  Floats transposed_;
  Floats errors_;
  Floats carried_;
};

}  // namespace agon

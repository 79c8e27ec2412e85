#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "nn/small/small_network.h"

// Gradient descent for a small network, whatever the loss and the device.

namespace agon {

// Sequences, longest first, laid out by time and then by sequence. Unrelated steps are sequences of
// length one.
struct SequenceBatch {
  // For each time, the sequences that are still going.
  std::vector<int> widths;
  // One row a step.
  ObservationRows observations;
  // For a network with a GRU, one row a sequence: what it starts from.
  std::vector<float> hidden_states;
  // For each step, whether a new episode begins there, from a hidden state of zero. May be empty.
  std::vector<bool> restarts;
};

struct AdamOptions {
  double learning_rate = 0;
  double epsilon = 1e-8;
  // A longer gradient is first scaled down to this.
  double max_gradient_norm = 0;
  // Scales the layers that the first output needs apart from the others, so that a critic's large
  // gradients do not shrink the actor's.
  bool clip_apart = false;

  static constexpr float kFirstMomentDecay = 0.9F;
  static constexpr float kSecondMomentDecay = 0.999F;
};

// The spans that it returns have one row a step, and last until the next Forward or Infer.
class SmallTrainer {
 public:
  virtual ~SmallTrainer() = default;

  virtual void Forward(const SequenceBatch& batch) = 0;
  virtual std::span<const float> output(std::string_view name) const = 0;
  // The GRU's, after each step.
  virtual std::span<const float> hidden_states() const = 0;

  // After Forward: where to write the loss's gradient with respect to an output. It starts as
  // zeros.
  virtual std::span<float> GradientOf(std::string_view name) = 0;
  // Passes those gradients back through the batch of Forward, and takes a step of Adam.
  virtual void Learn(const SequenceBatch& batch, const AdamOptions& options) = 0;

  // One output for steps that have been played, after which the GRU held `hidden_states`.
  virtual std::span<const float> Infer(std::string_view name, const ObservationRows& observations,
                                       std::span<const float> hidden_states) = 0;

  // Brings the network and Adam's state, which the trainer was made for, up to date.
  virtual void Save() = 0;
};

// On the calling thread, with a written-out backward pass: a minibatch is a few dozen rows in
// dependent steps, for which LibTorch's calls would cost far more than their arithmetic. `network`
// and `adam` must outlive it.
std::unique_ptr<SmallTrainer> MakeKernelTrainer(SmallNetwork& network, AdamState& adam);

// For each layer, whether AdamOptions::clip_apart sets it apart from those of the first output.
std::vector<bool> LayersClippedApart(const SmallLayout& layout);

}  // namespace agon

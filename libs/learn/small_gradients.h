#pragma once

#include <span>

#include "learn/small_trainer.h"

// The backward steps of nn/small/kernels.h, and Adam's. A "gradient" is always the loss's, with
// respect to the thing that it is named for.

namespace agon {

// Turns the gradient of an activation's `results` into that of its arguments.
void PassThroughActivation(Activation activation, const float* results, std::span<float> gradient);

// Writes the affine's part of `weight_gradients`.
void AffineGradients(const Affine& affine, const float* inputs, const float* output_gradient,
                     int rows, float* weight_gradients);
void AffineGradients(const Affine& affine, const ObservationRows& sparse_inputs,
                     const float* output_gradient, float* weight_gradients);

// For one row of a layer norm, with g = gains * output_gradient:
//   input_gradient = inverse_deviation * (g - mean(g) - standardized * mean(g * standardized))
void PassThroughLayerNorm(std::span<const float> standardized, float inverse_deviation,
                          const float* gains, const float* output_gradient, float* input_gradient);

// One step of a GRU, backwards. The first five fields are as GruStep had them.
struct GruStepBack {
  int rows = 0;
  int units = 0;
  const float* gates = nullptr;
  const float* from_hidden = nullptr;
  const float* hidden = nullptr;
  const float* next_hidden_gradient = nullptr;
  // The results.
  float* from_input_gradient = nullptr;
  float* from_hidden_gradient = nullptr;
  // The part of the gradient of `hidden` that bypasses the gates.
  float* bypass_gradient = nullptr;
};
void PassThroughGru(const GruStepBack& step);

// One step of Adam (Kingma and Ba, 2015), with gradients in the order of the weights.
void StepAdam(const Floats& gradients, const AdamOptions& options, SmallNetwork& network,
              AdamState& adam);

}  // namespace agon

#include "learn/small_gradients.h"

#include <array>
#include <cmath>
#include <numeric>

#include "math/dense.h"
#include "nn/parameters.h"

namespace agon {
namespace {

void SumRows(const float* matrix, int rows, int columns, float* sums) {
  Vectorized([=](auto /*lanes*/) {
    std::fill_n(sums, columns, 0.0F);
    for (ptrdiff_t row = 0; row < rows; ++row) {
      AGON_INDEPENDENT_ITERATIONS
      for (int i = 0; i < columns; ++i) sums[i] += matrix[row * columns + i];
    }
  });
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

// By layer: what its gradients are multiplied by.
std::vector<float> ClippingFactors(const Floats& gradients, const AdamOptions& options,
                                   const SmallLayout& layout) {
  const std::vector<bool> apart =
      options.clip_apart ? LayersClippedApart(layout) : std::vector<bool>(layout.graph().size());
  std::array<double, 2> squares{};
  for (const LayerId id : layout.weight_order()) {
    for (const Affine& affine : layout.AffinesOf(id)) {
      squares[apart[id] ? 1 : 0] +=
          SumOfSquares(std::span(gradients).subspan(affine.offset, affine.end() - affine.offset));
    }
  }
  std::vector<float> factors(apart.size());
  for (const LayerId id : layout.weight_order()) {
    const double norm = std::sqrt(squares[apart[id] ? 1 : 0]);
    const double most = options.max_gradient_norm;
    factors[id] = static_cast<float>(norm > most ? most / norm : 1);
  }
  return factors;
}

}  // namespace

std::vector<bool> LayersClippedApart(const SmallLayout& layout) {
  std::vector<bool> apart(layout.graph().size(), true);
  for (const LayerId id : layout.acting_layers()) apart[id] = false;
  return apart;
}

void PassThroughActivation(Activation activation, const float* results, std::span<float> gradient) {
  Vectorized([=, size = gradient.size()](auto /*lanes*/) {
    if (activation == Activation::kRelu) {
      AGON_INDEPENDENT_ITERATIONS
      for (size_t i = 0; i < size; ++i) {
        const float passed = gradient[i];
        gradient[i] = results[i] > 0 ? passed : 0;
      }
    } else if (activation == Activation::kTanh) {
      AGON_INDEPENDENT_ITERATIONS
      for (size_t i = 0; i < size; ++i) gradient[i] *= 1 - results[i] * results[i];
    }
  });
}

void AffineGradients(const Affine& affine, const float* inputs, const float* output_gradient,
                     int rows, float* weight_gradients) {
  Multiply({.left = inputs,
            .right = output_gradient,
            .out = weight_gradients + affine.offset,
            .rows = affine.inputs,
            .depth = rows,
            .columns = affine.outputs,
            .left_transposed = true});
  SumRows(output_gradient, rows, affine.outputs, weight_gradients + affine.biases());
}

void AffineGradients(const Affine& affine, const ObservationRows& sparse_inputs,
                     const float* output_gradient, float* weight_gradients) {
  std::fill(weight_gradients + affine.offset, weight_gradients + affine.biases(), 0.0F);
  Vectorized([&](auto /*lanes*/) {
    const ptrdiff_t outputs = affine.outputs;
    for (int row = 0; row < sparse_inputs.size(); ++row) {
      const float* of_row = output_gradient + row * outputs;
      for (const auto [index, value] : sparse_inputs[row].features) {
        float* sums = weight_gradients + affine.offset + index * outputs;
        AGON_INDEPENDENT_ITERATIONS
        for (ptrdiff_t i = 0; i < outputs; ++i) sums[i] += value * of_row[i];
      }
    }
  });
  SumRows(output_gradient, sparse_inputs.size(), affine.outputs,
          weight_gradients + affine.biases());
}

void PassThroughLayerNorm(std::span<const float> standardized, float inverse_deviation,
                          const float* gains, const float* output_gradient, float* input_gradient) {
  const auto size = static_cast<float>(standardized.size());
  float mean = 0;
  float correlation = 0;
  for (size_t i = 0; i < standardized.size(); ++i) {
    mean += gains[i] * output_gradient[i] / size;
    correlation += gains[i] * output_gradient[i] * standardized[i] / size;
  }
  for (size_t i = 0; i < standardized.size(); ++i) {
    input_gradient[i] =
        inverse_deviation * (gains[i] * output_gradient[i] - mean - standardized[i] * correlation);
  }
}

// Each gate's gradient is that of its argument, before the sigmoid or tanh.
void PassThroughGru(const GruStepBack& step) {
  Vectorized([step](auto /*lanes*/) {
    const ptrdiff_t units = step.units;
    for (ptrdiff_t row = 0; row < step.rows; ++row) {
      AGON_INDEPENDENT_ITERATIONS
      for (ptrdiff_t i = 0; i < units; ++i) {
        const ptrdiff_t unit = row * units + i;
        const ptrdiff_t at_reset = row * kGruGates * units + i;
        const ptrdiff_t at_update = at_reset + units;
        const ptrdiff_t at_candidate = at_update + units;
        const float reset = step.gates[at_reset];
        const float update = step.gates[at_update];
        const float candidate = step.gates[at_candidate];
        const float next_gradient = step.next_hidden_gradient[unit];

        const float candidate_gradient = next_gradient * (1 - update) * (1 - candidate * candidate);
        const float reset_gradient =
            candidate_gradient * step.from_hidden[at_candidate] * reset * (1 - reset);
        const float update_gradient =
            next_gradient * (step.hidden[unit] - candidate) * update * (1 - update);

        step.from_input_gradient[at_reset] = reset_gradient;
        step.from_input_gradient[at_update] = update_gradient;
        step.from_input_gradient[at_candidate] = candidate_gradient;
        step.from_hidden_gradient[at_reset] = reset_gradient;
        step.from_hidden_gradient[at_update] = update_gradient;
        step.from_hidden_gradient[at_candidate] = candidate_gradient * reset;
        step.bypass_gradient[unit] = next_gradient * update;
      }
    }
  });
}

void StepAdam(const Floats& gradients, const AdamOptions& options, SmallNetwork& network,
              AdamState& adam) {
  constexpr float kBeta1 = AdamOptions::kFirstMomentDecay;
  constexpr float kBeta2 = AdamOptions::kSecondMomentDecay;
  const SmallLayout& layout = *network.layout;
  adam.first_moments.resize(layout.size());
  adam.second_moments.resize(layout.size());
  // The moments' biases are corrected through the rate and epsilon.
  const auto steps = static_cast<double>(++adam.steps);
  const double correction = std::sqrt(1 - std::pow(kBeta2, steps));
  const auto rate =
      static_cast<float>(options.learning_rate * correction / (1 - std::pow(kBeta1, steps)));
  const auto epsilon = static_cast<float>(static_cast<float>(options.epsilon) * correction);

  const std::vector<float> factors = ClippingFactors(gradients, options, layout);
  for (const LayerId id : layout.weight_order()) {
    const std::span<const Affine> affines = layout.AffinesOf(id);
    Vectorized([=, begin = affines.front().offset, end = affines.back().end(), factor = factors[id],
                unclipped = gradients.data(), first = adam.first_moments.data(),
                second = adam.second_moments.data(),
                weights = network.weights.data()](auto /*lanes*/) {
      AGON_INDEPENDENT_ITERATIONS
      for (int64_t i = begin; i < end; ++i) {
        const float gradient = factor * unclipped[i];
        first[i] = kBeta1 * first[i] + (1 - kBeta1) * gradient;
        second[i] = kBeta2 * second[i] + (1 - kBeta2) * gradient * gradient;
        weights[i] -= rate * first[i] / (std::sqrt(second[i]) + epsilon);
      }
    });
  }
}

}  // namespace agon

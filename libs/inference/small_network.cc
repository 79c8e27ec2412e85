#include "inference/small_network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.h"

namespace agon {
namespace {

constexpr int kGates = 3;

// Lambert's continued fraction, which unlike std::tanh is vectorised. Within 1e-6.
inline float Tanh(float x) {
  x = std::min(8.0F, std::max(-8.0F, x));
  float numerator = 1;
  float denominator = 29;
#pragma GCC unroll 16
  for (int odd = 27; odd > 0; odd -= 2) {
    const float next = static_cast<float>(odd) * denominator + x * x * numerator;
    numerator = denominator;
    denominator = next;
  }
  return x * numerator / denominator;
}

inline float Sigmoid(float x) { return 0.5F + 0.5F * Tanh(0.5F * x); }

// Applies the layer at `weights`, whose matrix has `rows` rows, and moves `weights` past it.
// `input(i)` gives a Feature for each i below `count`.
template <typename Input>
void Apply(const float*& weights, int rows, int count, const Input& input,
           std::span<float> outputs) {
  constexpr size_t kBlock = 32;  // Its sums stay in registers.
  const size_t width = outputs.size();
  const float* biases = weights + rows * width;
  const auto block = [&](size_t first, auto size) {
    std::array<float, size> sums;
    std::copy_n(biases + first, size(), sums.begin());
    for (int i = 0; i < count; ++i) {
      const Feature feature = input(i);
      const float* row = weights + feature.index * width + first;
      for (size_t j = 0; j < size; ++j) sums[j] += feature.value * row[j];
    }
    std::ranges::copy(sums, outputs.subspan(first).begin());
  };
  size_t first = 0;
  for (; first + kBlock <= width; first += kBlock) {
    block(first, std::integral_constant<size_t, kBlock>());
  }
  for (; first + 4 <= width; first += 4) block(first, std::integral_constant<size_t, 4>());
  for (; first < width; ++first) block(first, std::integral_constant<size_t, 1>());
  weights = biases + width;
}

void ApplyDense(const float*& weights, std::span<const float> inputs, std::span<float> outputs) {
  const auto count = static_cast<int>(inputs.size());
  Apply(weights, count, count, [&](int i) { return Feature{i, inputs[i]}; }, outputs);
}

// Gram-Schmidt on Gaussian vectors, along the matrix's shorter side.
void FillOrthogonal(const SmallShape::Layer& layer, double gain, Rng& rng,
                    std::span<float> matrix) {
  const bool by_columns = layer.outputs <= layer.inputs;
  const int64_t length = std::max(layer.inputs, layer.outputs);
  std::vector<std::vector<double>> basis;
  for (int64_t k = 0; k < std::min(layer.inputs, layer.outputs); ++k) {
    std::vector<double> vector(length);
    for (double& value : vector) value = rng.Normal();
    const auto dot = [&](const std::vector<double>& other) {
      return std::inner_product(vector.begin(), vector.end(), other.begin(), 0.0);
    };
    for (const std::vector<double>& earlier : basis) {
      const double overlap = dot(earlier);
      for (int64_t i = 0; i < length; ++i) vector[i] -= overlap * earlier[i];
    }
    const double norm = std::sqrt(dot(vector));
    for (int64_t i = 0; i < length; ++i) {
      vector[i] /= norm;
      matrix[by_columns ? i * layer.outputs + k : k * layer.outputs + i] =
          static_cast<float>(gain * vector[i]);
    }
    basis.push_back(std::move(vector));
  }
}

}  // namespace

std::vector<SmallShape::Layer> SmallShape::layers() const {
  std::vector<Layer> layers = {{"input", 0, inputs, hidden}};
  const auto add = [&](std::string_view name, int size) {
    layers.push_back({name, layers.back().end(), hidden, size});
  };
  if (recurrent) {
    add("gru_input", kGates * hidden);
    add("gru_memory", kGates * hidden);
  } else {
    add("hidden", hidden);
  }
  add("output", outputs);
  return layers;
}

SmallNetwork SmallNetwork::Untrained(const SmallShape& shape, double output_gain, uint64_t seed) {
  const std::vector<SmallShape::Layer> layers = shape.layers();
  SmallNetwork network{shape, std::vector<float>(layers.back().end())};
  Rng rng(seed);
  for (const SmallShape::Layer& layer : layers) {
    const double inner_gain = layer.name.starts_with("gru") ? 1 : std::numbers::sqrt2;
    FillOrthogonal(layer, layer.name == "output" ? output_gain : inner_gain, rng,
                   std::span(network.weights).subspan(layer.offset));
  }
  return network;
}

void SmallNetwork::Forward(std::span<const Feature> inputs, std::span<float> memory,
                           std::span<float> outputs) const {
  std::array<float, (1 + 2 * kGates) * kMaxHiddenUnits> scratch;
  const size_t size = shape.hidden;
  const std::span first(scratch.data(), size);
  const float* layer = weights.data();
  Apply(
      layer, shape.inputs, static_cast<int>(inputs.size()), [&](int i) { return inputs[i]; },
      first);
  for (float& value : first) value = Tanh(value);

  if (!shape.recurrent) {
    const std::span second(&scratch[size], size);
    ApplyDense(layer, first, second);
    for (float& value : second) value = Tanh(value);
    ApplyDense(layer, second, outputs);
    return;
  }
  const std::span seen(&scratch[size], kGates * size);
  const std::span recalled(&scratch[(1 + kGates) * size], kGates * size);
  ApplyDense(layer, first, seen);
  ApplyDense(layer, memory, recalled);
  for (size_t i = 0; i < size; ++i) {
    const float reset = Sigmoid(seen[i] + recalled[i]);
    const float update = Sigmoid(seen[size + i] + recalled[size + i]);
    const float fresh = Tanh(seen[2 * size + i] + reset * recalled[2 * size + i]);
    memory[i] = fresh + update * (memory[i] - fresh);
  }
  ApplyDense(layer, memory, outputs);
}

}  // namespace agon

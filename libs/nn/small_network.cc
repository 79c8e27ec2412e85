#include "nn/small_network.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "math/dense.h"

namespace agon {
namespace {

constexpr int kGates = 3;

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
    FillOrthogonal(std::span(network.weights).subspan(layer.offset), layer.inputs, layer.outputs,
                   layer.outputs, layer.name == "output" ? output_gain : inner_gain, rng);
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

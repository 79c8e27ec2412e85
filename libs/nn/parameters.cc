#include "nn/parameters.h"

#include <cmath>
#include <numeric>

#include "base/random.h"

namespace agon {
namespace {

using Role = Parameter::Role;

void AddAffine(const std::string& name, int64_t inputs, int64_t outputs, MatrixOrder order,
               std::vector<Parameter>& parameters) {
  std::vector shape = {outputs, inputs};
  if (order == MatrixOrder::kInputsFirst) std::ranges::reverse(shape);
  parameters.push_back({name + ".weight", std::move(shape), Role::kMatrix});
  parameters.push_back({name + ".bias", {outputs}, Role::kBias});
}

}  // namespace

int64_t Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies{});
}

std::vector<Parameter> ParametersOf(const Layer& layer, MatrixOrder order) {
  const std::string& name = layer.name;
  const int64_t channels = layer.shape.channels;
  std::vector<Parameter> parameters;
  switch (layer.operation) {
    case Operation::kConvolution:
      return {{name + ".conv.weight",
               {channels, layer.input_shape.channels, layer.kernel, layer.kernel},
               Role::kMatrix},
              {name + ".norm.weight", {channels}, Role::kGain},
              {name + ".norm.bias", {channels}, Role::kBias},
              {name + ".norm.running_mean", {channels}, Role::kRunningMean},
              {name + ".norm.running_var", {channels}, Role::kRunningVariance}};
    case Operation::kDense:
      AddAffine(name, layer.input_shape.size(), channels, order, parameters);
      return parameters;
    case Operation::kGru:
      AddAffine(name + "_input", layer.input_shape.size(), kGruGates * channels, order, parameters);
      AddAffine(name + "_memory", channels, kGruGates * channels, order, parameters);
      return parameters;
    case Operation::kLayerNorm:
      return {{name + ".weight", {channels}, Role::kGain},
              {name + ".bias", {channels}, Role::kBias}};
    default:
      return parameters;
  }
}

std::vector<Parameter> ParametersOf(const Graph& graph) {
  std::vector<Parameter> all;
  for (const Layer& layer : graph.layers()) {
    std::ranges::move(ParametersOf(layer, graph.matrix_order()), std::back_inserter(all));
  }
  return all;
}

double CountProducts(const Graph& graph) {
  double products = 0;
  for (const Layer& layer : graph.layers()) {
    for (const Parameter& parameter : ParametersOf(layer, graph.matrix_order())) {
      if (parameter.role != Role::kMatrix) continue;
      products += static_cast<double>(parameter.size()) * static_cast<double>(layer.shape.cells());
    }
  }
  return products;
}

TensorMap UniformWeights(const Graph& graph, uint64_t seed) {
  TensorMap weights;
  for (const Layer& layer : graph.layers()) {
    Rng rng(DeriveSeed(seed, layer.name));
    for (const auto& [name, shape, role] : ParametersOf(layer, graph.matrix_order())) {
      std::vector<float>& values = (weights[name] = Tensor::Filled(shape, 0)).values;
      if (role == Role::kGain) std::ranges::fill(values, layer.initial_gain);
      if (role == Role::kRunningVariance) std::ranges::fill(values, 1);
      if (role != Role::kMatrix) continue;
      const double fan_in = static_cast<double>(values.size()) / layer.shape.channels;
      const double gain = layer.operation == Operation::kConvolution ? 1 : layer.initial_gain;
      const double bound = gain / std::sqrt(fan_in);
      for (float& value : values) {
        value = static_cast<float>(layer.initial_offset + bound * (2 * rng.Uniform() - 1));
      }
    }
  }
  return weights;
}

}  // namespace agon

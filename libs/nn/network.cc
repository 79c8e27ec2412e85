#include "nn/network.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "search/evaluator.h"

namespace agon {

std::vector<Layer> NetworkLayers(const GameInfo& game, const NetworkShape& shape) {
  std::vector<Layer> layers = {{"stem", game.planes, shape.channels, 3}};
  for (int block = 0; block < shape.blocks; ++block) {
    const std::string name = absl::StrCat("blocks.", block);
    layers.push_back({name + ".first", shape.channels, shape.channels, 3});
    layers.push_back({name + ".second", shape.channels, shape.channels, 3, /*residual=*/true});
  }
  layers.push_back({"head", shape.channels, shape.head_channels, 1});
  layers.push_back(
      {"hidden", int64_t{shape.head_channels} * game.rows * game.columns, shape.hidden_units, 0});
  layers.push_back({"output", shape.hidden_units, static_cast<int64_t>(EvaluationSize(game)), 0});
  return layers;
}

std::map<std::string, std::vector<int64_t>> TensorShapes(const std::vector<Layer>& layers) {
  std::map<std::string, std::vector<int64_t>> shapes;
  for (const Layer& layer : layers) {
    if (layer.dense()) {
      shapes[layer.weight_name()] = {layer.outputs, layer.inputs};
      shapes[layer.name + ".bias"] = {layer.outputs};
      continue;
    }
    shapes[layer.weight_name()] = {layer.outputs, layer.inputs, layer.kernel, layer.kernel};
    for (const char* part : {"weight", "bias", "running_mean", "running_var"}) {
      shapes[absl::StrCat(layer.name, ".norm.", part)] = {layer.outputs};
    }
  }
  return shapes;
}

TensorMap InitialWeights(const std::vector<Layer>& layers, uint64_t seed) {
  TensorMap weights;
  for (const auto& [name, shape] : TensorShapes(layers)) {
    const bool ones = name.ends_with(".norm.weight") || name.ends_with(".running_var");
    weights[name] = Tensor::Filled(shape, ones ? 1 : 0);
  }
  for (const Layer& layer : layers) {
    std::vector<float>& values = weights[layer.weight_name()].values;
    const double fan_in = static_cast<double>(values.size()) / static_cast<double>(layer.outputs);
    const double bound = (&layer == &layers.back() ? 0.1 : 1.0) / std::sqrt(fan_in);
    Rng rng(DeriveSeed(seed, layer.name));
    for (float& value : values) value = static_cast<float>(bound * (2 * rng.Uniform() - 1));
  }
  return weights;
}

}  // namespace agon

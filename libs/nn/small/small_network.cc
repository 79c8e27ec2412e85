#include "nn/small/small_network.h"

#include <cmath>

#include "absl/log/absl_check.h"
#include "agon/rng.h"
#include "math/dense.h"
#include "nn/parameters.h"

namespace agon {
namespace {

constexpr int kFloatsPerCacheLine = 16;

std::span<float> MatrixOf(const Affine& affine, Floats& weights) {
  return std::span(weights).subspan(affine.offset, affine.biases() - affine.offset);
}

void InitializeGru(const Affine& of_input, const Affine& of_hidden, Floats& weights, Rng& rng) {
  const double bound = std::sqrt(6.0 / (of_input.inputs + of_input.outputs));
  for (float& weight : MatrixOf(of_input, weights)) {
    weight = static_cast<float>(bound * (2 * rng.Uniform() - 1));
  }
  const int units = of_hidden.inputs;
  for (int gate = 0; gate < of_hidden.outputs; gate += units) {
    FillOrthogonal(MatrixOf(of_hidden, weights).subspan(gate), units, units, of_hidden.outputs,
                   /*gain=*/1, rng);
  }
}

}  // namespace

SmallLayout::SmallLayout(Graph graph) : graph_(std::move(graph)), affines_(graph_.size()) {
  ABSL_CHECK(!graph_.input_shape().is_board() && !graph_.outputs().empty() &&
             graph_.matrix_order() == MatrixOrder::kInputsFirst);
  for (const GraphOutput& output : graph_.outputs()) {
    ABSL_CHECK_EQ(output.count, graph_[output.layer].shape.size());
  }
  for (const bool norms : {false, true}) {
    for (LayerId id = 1; id < graph_.size(); ++id) {
      if ((graph_[id].operation == Operation::kLayerNorm) == norms) Place(id);
    }
  }
  acting_layers_ = graph_.LayersFor(graph_.outputs()[0].layer);
}

void SmallLayout::Place(LayerId id) {
  const Layer& layer = graph_[id];
  const int units = layer.shape.channels;
  const auto add = [&](int inputs, int outputs) {
    size_ = affines_[id].emplace_back(Affine{inputs, outputs, size_}).end();
  };
  if (layer.operation == Operation::kGru) {
    add(layer.input_shape.channels, kGruGates * units);
    add(units, kGruGates * units);
  } else {
    add(layer.operation == Operation::kDense ? layer.input_shape.channels : 1, units);
  }
  weight_order_.push_back(id);
  widest_layer_ = std::max(widest_layer_, units);
}

SmallNetwork SmallNetwork::Untrained(std::shared_ptr<const SmallLayout> layout, uint64_t seed) {
  Floats weights(layout->size());
  Rng rng(seed);
  for (const LayerId id : layout->weight_order()) {
    const Layer& layer = layout->graph()[id];
    const Affine& affine = layout->AffinesOf(id)[0];
    if (layer.operation == Operation::kGru) {
      InitializeGru(affine, layout->AffinesOf(id)[1], weights, rng);
    } else if (layer.operation == Operation::kDense) {
      FillOrthogonal(MatrixOf(affine, weights), affine.inputs, affine.outputs, affine.outputs,
                     layer.initial_gain, rng);
    } else {
      std::ranges::fill(MatrixOf(affine, weights), 1.0F);
    }
  }
  return {std::move(layout), std::move(weights)};
}

void SmallNetwork::Forward(const Observation& observation, std::span<float> hidden_state,
                           std::span<float> output) const {
  const Graph& graph = layout->graph();
  // A row for each layer's result, and then six for a GRU's gates.
  const size_t stride = (layout->widest_layer() / kFloatsPerCacheLine + 1) * kFloatsPerCacheLine;
  thread_local Floats scratch;
  scratch.resize(std::max(scratch.size(), (graph.size() + 2 * kGruGates) * stride));
  float* const rows = scratch.data();
  const auto result_of = [&](LayerId id) -> const float* {
    if (id == kNoLayer) return nullptr;
    if (id == kInputLayer) return observation.values.data();
    return id == graph.gru() ? hidden_state.data() : rows + id * stride;
  };

  for (const LayerId id : layout->acting_layers()) {
    const Layer& layer = graph[id];
    const std::span<const Affine> affines = layout->AffinesOf(id);
    const float* input = result_of(layer.input);
    const std::span result(rows + id * stride, layer.shape.channels);
    if (layer.operation == Operation::kGru) {
      float* from_input = rows + graph.size() * stride;
      float* from_hidden = from_input + kGruGates * stride;
      ApplyAffine(weights.data(), affines[0], input, 1, from_input);
      ApplyAffine(weights.data(), affines[1], hidden_state.data(), 1, from_hidden);
      StepGru({.rows = 1,
               .units = layer.shape.channels,
               .from_input = from_input,
               .from_hidden = from_hidden,
               .gates = from_input,
               .hidden = hidden_state.data(),
               .next_hidden = hidden_state.data()});
    } else if (layer.operation == Operation::kLayerNorm) {
      Standardize({input, result.size()}, result);
      ScaleAndShift(result, &weights[affines[0].offset], &weights[affines[0].biases()],
                    result.data());
    } else if (layer.input == kInputLayer && !observation.dense()) {
      ApplyAffine(weights.data(), affines[0], observation.features, result.data());
    } else {
      ApplyAffine(weights.data(), affines[0], input, 1, result.data());
    }
    AddAndActivate(result_of(layer.addend), layer.activation, result);
  }
  std::copy_n(result_of(graph.outputs()[0].layer), output.size(), output.begin());
}

}  // namespace agon

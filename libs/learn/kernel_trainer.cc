#include <algorithm>
#include <functional>

#include "learn/small_gradients.h"
#include "learn/small_trainer.h"
#include "math/dense.h"
#include "nn/parameters.h"

namespace agon {
namespace {

// Never shrinks, so that batches of changing sizes clear no memory.
float* Reserve(Floats& buffer, ptrdiff_t rows, ptrdiff_t columns) {
  buffer.resize(std::max<size_t>(buffer.size(), rows * columns));
  return buffer.data();
}

class KernelTrainer final : public SmallTrainer {
 public:
  KernelTrainer(SmallNetwork& network, AdamState& adam)
      : network_(network),
        adam_(adam),
        layout_(*network.layout),
        graph_(layout_.graph()),
        layers_(graph_.size()) {}

  void Forward(const SequenceBatch& batch) override {
    Begin(batch.observations);
    for (LayerId id = 1; id < graph_.size(); ++id) {
      if (id == graph_.gru()) {
        ForwardGru(batch);
      } else {
        ForwardLayer(id, batch.observations);
      }
    }
  }

  std::span<const float> output(std::string_view name) const override {
    return ResultOf(graph_.FindOutput(name)->layer);
  }

  std::span<const float> hidden_states() const override { return ResultOf(graph_.gru()); }

  std::span<float> GradientOf(std::string_view name) override {
    const LayerId id = graph_.FindOutput(name)->layer;
    AddToGradient(id, [&](float* gradient) { std::fill_n(gradient, SizeOf(id), 0.0F); });
    return std::span(layers_[id].gradient).first(SizeOf(id));
  }

  void Learn(const SequenceBatch& batch, const AdamOptions& options) override {
    weight_gradients_.resize(layout_.size());
    for (LayerId id = graph_.size() - 1; id > kInputLayer; --id) Backward(id, batch);
    StepAdam(weight_gradients_, options, network_, adam_);
  }

  std::span<const float> Infer(std::string_view name, const ObservationRows& observations,
                               std::span<const float> hidden_states) override {
    Begin(observations);
    if (graph_.gru() != kNoLayer) layers_[graph_.gru()].result = hidden_states.data();
    for (const LayerId id : graph_.LayersFor(graph_.FindOutput(name)->layer, graph_.gru())) {
      ForwardLayer(id, observations);
    }
    return output(name);
  }

  // Its steps change the network itself.
  void Save() override {}

 private:
  // Every buffer has one row a step.
  struct LayerState {
    const float* result = nullptr;
    Floats result_buffer;
    // Of the result, once anything has been passed back to it.
    bool has_gradient = false;
    Floats gradient;
    // A layer norm's.
    Floats standardized;
    Floats inverse_deviations;
  };

  // The names are those of GruStep and GruStepBack.
  struct GruState {
    Floats gates;
    Floats from_hidden;
    Floats hidden;
    Floats from_input_gradient;
    Floats from_hidden_gradient;
    // For one time only: the two parts of the gradient of `hidden`.
    Floats bypass_gradient;
    Floats gated_gradient;
  };

  size_t SizeOf(LayerId id) const { return rows_ * graph_[id].shape.size(); }
  std::span<const float> ResultOf(LayerId id) const { return {layers_[id].result, SizeOf(id)}; }
  const float* weights() const { return network_.weights.data(); }
  static bool PassesBack(const Layer& layer) {
    return layer.input != kInputLayer && !layer.detached;
  }

  void Begin(const ObservationRows& observations) {
    rows_ = observations.size();
    layers_[kInputLayer].result = observations.values().data();
    for (LayerState& state : layers_) state.has_gradient = false;
  }

  float* NewResult(LayerId id) {
    float* result = Reserve(layers_[id].result_buffer, rows_, graph_[id].shape.channels);
    layers_[id].result = result;
    return result;
  }

  void ForwardLayer(LayerId id, const ObservationRows& observations) {
    const Layer& layer = graph_[id];
    const Affine& affine = layout_.AffinesOf(id)[0];
    const ptrdiff_t units = layer.shape.channels;
    const float* input = layers_[layer.input].result;
    float* result = NewResult(id);
    if (layer.operation == Operation::kLayerNorm) {
      float* standardized = Reserve(layers_[id].standardized, rows_, units);
      float* inverse_deviations = Reserve(layers_[id].inverse_deviations, rows_, 1);
      for (int row = 0; row < rows_; ++row) {
        const std::span own(standardized + row * units, units);
        inverse_deviations[row] = Standardize({input + row * units, own.size()}, own);
        ScaleAndShift(own, weights() + affine.offset, weights() + affine.biases(),
                      result + row * units);
      }
    } else if (layer.input == kInputLayer && !observations.dense()) {
      for (int row = 0; row < rows_; ++row) {
        ApplyAffine(weights(), affine, observations[row].features, result + row * units);
      }
    } else {
      ApplyAffine(weights(), affine, input, rows_, result);
    }
    AddAndActivate(layer.addend == kNoLayer ? nullptr : layers_[layer.addend].result,
                   layer.activation, {result, SizeOf(id)});
  }

  void ForwardGru(const SequenceBatch& batch) {
    const LayerId id = graph_.gru();
    const std::span<const Affine> affines = layout_.AffinesOf(id);
    const int units = layout_.hidden_size();
    const ptrdiff_t gate_units = kGruGates * units;
    float* gates = Reserve(gru_.gates, rows_, gate_units);
    float* from_hidden = Reserve(gru_.from_hidden, rows_, gate_units);
    float* hidden = Reserve(gru_.hidden, rows_, units);
    float* next_hidden = NewResult(id);
    ApplyAffine(weights(), affines[0], layers_[graph_[id].input].result, rows_, gates);

    const float* carried = batch.hidden_states.data();
    ptrdiff_t row = 0;
    for (const int width : batch.widths) {
      std::copy_n(carried, width * units, hidden + row * units);
      ClearRestarts(batch, row, width, hidden + row * units);
      ApplyAffine(weights(), affines[1], hidden + row * units, width,
                  from_hidden + row * gate_units);
      StepGru({.rows = width,
               .units = units,
               .from_input = gates + row * gate_units,
               .from_hidden = from_hidden + row * gate_units,
               .gates = gates + row * gate_units,
               .hidden = hidden + row * units,
               .next_hidden = next_hidden + row * units});
      carried = next_hidden + row * units;
      row += width;
    }
  }

  // Zeroes those of `width` hidden states, from step `first` on, that no episode carries over.
  void ClearRestarts(const SequenceBatch& batch, ptrdiff_t first, int width, float* states) const {
    if (batch.restarts.empty()) return;
    const ptrdiff_t units = layout_.hidden_size();
    for (int i = 0; i < width; ++i) {
      if (batch.restarts[first + i]) std::fill_n(states + i * units, units, 0.0F);
    }
  }

  // `write` gives one reader's share of a layer's gradient.
  template <typename Write>
  void AddToGradient(LayerId id, const Write& write) {
    LayerState& state = layers_[id];
    float* gradient = Reserve(state.gradient, rows_, graph_[id].shape.channels);
    if (!std::exchange(state.has_gradient, true)) {
      write(gradient);
      return;
    }
    float* share = Reserve(share_, rows_, graph_[id].shape.channels);
    write(share);
    std::transform(share, share + SizeOf(id), gradient, gradient, std::plus());
  }

  // [outputs, inputs]. It lasts until the next call.
  const float* Transposed(const Affine& affine) {
    float* transposed = Reserve(transposed_, affine.outputs, affine.inputs);
    Transpose(weights() + affine.offset, affine.inputs, affine.outputs, transposed);
    return transposed;
  }

  // Gives the affine its gradients, and passes the gradient on to the layer's input.
  void BackwardAffine(const Layer& layer, const Affine& affine, const float* output_gradient) {
    AffineGradients(affine, layers_[layer.input].result, output_gradient, rows_,
                    weight_gradients_.data());
    if (!PassesBack(layer)) return;
    AddToGradient(layer.input, [&](float* input_gradient) {
      Multiply({.left = output_gradient,
                .right = Transposed(affine),
                .out = input_gradient,
                .rows = rows_,
                .depth = affine.outputs,
                .columns = affine.inputs});
    });
  }

  // All the layer's readers have been through this already.
  void Backward(LayerId id, const SequenceBatch& batch) {
    const Layer& layer = graph_[id];
    const std::span<const Affine> affines = layout_.AffinesOf(id);
    if (!layers_[id].has_gradient) {
      std::fill(weight_gradients_.begin() + affines.front().offset,
                weight_gradients_.begin() + affines.back().end(), 0.0F);
      return;
    }
    // That of the sum of the operation and the addend.
    const std::span sum_gradient = std::span(layers_[id].gradient).first(SizeOf(id));
    PassThroughActivation(layer.activation, layers_[id].result, sum_gradient);
    if (layer.addend > kInputLayer) {
      AddToGradient(layer.addend, [&](float* share) { std::ranges::copy(sum_gradient, share); });
    }

    if (layer.operation == Operation::kGru) {
      BackwardGru(batch);
    } else if (layer.operation == Operation::kLayerNorm) {
      BackwardLayerNorm(id, sum_gradient.data());
    } else if (layer.input == kInputLayer && !batch.observations.dense()) {
      AffineGradients(affines[0], batch.observations, sum_gradient.data(),
                      weight_gradients_.data());
    } else {
      BackwardAffine(layer, affines[0], sum_gradient.data());
    }
  }

  void BackwardLayerNorm(LayerId id, const float* output_gradient) {
    const LayerState& state = layers_[id];
    const Affine& affine = layout_.AffinesOf(id)[0];
    const size_t units = affine.outputs;
    float* gain_gradients = &weight_gradients_[affine.offset];
    float* bias_gradients = &weight_gradients_[affine.biases()];
    std::fill_n(gain_gradients, 2 * units, 0.0F);
    for (size_t first = 0; first < SizeOf(id); first += units) {
      for (size_t i = 0; i < units; ++i) {
        gain_gradients[i] += output_gradient[first + i] * state.standardized[first + i];
        bias_gradients[i] += output_gradient[first + i];
      }
    }
    if (!PassesBack(graph_[id])) return;
    AddToGradient(graph_[id].input, [&](float* input_gradient) {
      for (int row = 0; row < rows_; ++row) {
        PassThroughLayerNorm({&state.standardized[row * units], units},
                             state.inverse_deviations[row], weights() + affine.offset,
                             output_gradient + row * units, input_gradient + row * units);
      }
    });
  }

  // Backpropagation through time. Each step adds its share to the gradient of the one before.
  void BackwardGru(const SequenceBatch& batch) {
    const LayerId id = graph_.gru();
    const std::span<const Affine> affines = layout_.AffinesOf(id);
    const int units = layout_.hidden_size();
    const int gate_units = kGruGates * units;
    float* result_gradient = layers_[id].gradient.data();
    float* from_input_gradient = Reserve(gru_.from_input_gradient, rows_, gate_units);
    float* from_hidden_gradient = Reserve(gru_.from_hidden_gradient, rows_, gate_units);
    float* bypassed = Reserve(gru_.bypass_gradient, batch.widths[0], units);
    float* gated = Reserve(gru_.gated_gradient, batch.widths[0], units);
    const float* transposed = Transposed(affines[1]);

    ptrdiff_t row = rows_;
    for (size_t time = batch.widths.size(); time-- > 0;) {
      const int width = batch.widths[time];
      row -= width;
      PassThroughGru({.rows = width,
                      .units = units,
                      .gates = &gru_.gates[row * gate_units],
                      .from_hidden = &gru_.from_hidden[row * gate_units],
                      .hidden = &gru_.hidden[row * units],
                      .next_hidden_gradient = result_gradient + row * units,
                      .from_input_gradient = from_input_gradient + row * gate_units,
                      .from_hidden_gradient = from_hidden_gradient + row * gate_units,
                      .bypass_gradient = bypassed});
      if (time == 0) break;
      Multiply({.left = from_hidden_gradient + row * gate_units,
                .right = transposed,
                .out = gated,
                .rows = width,
                .depth = gate_units,
                .columns = units});
      ClearRestarts(batch, row, width, bypassed);
      ClearRestarts(batch, row, width, gated);
      float* earlier = result_gradient + (row - batch.widths[time - 1]) * units;
      for (int i = 0; i < width * units; ++i) earlier[i] += bypassed[i] + gated[i];
    }
    AffineGradients(affines[1], gru_.hidden.data(), from_hidden_gradient, rows_,
                    weight_gradients_.data());
    BackwardAffine(graph_[id], affines[0], from_input_gradient);
  }

  SmallNetwork& network_;
  AdamState& adam_;
  const SmallLayout& layout_;
  const Graph& graph_;
  int rows_ = 0;
  std::vector<LayerState> layers_;
  GruState gru_;
  Floats weight_gradients_;
  Floats transposed_;
  Floats share_;
};

}  // namespace

std::unique_ptr<SmallTrainer> MakeKernelTrainer(SmallNetwork& network, AdamState& adam) {
  return std::make_unique<KernelTrainer>(network, adam);
}

}  // namespace agon

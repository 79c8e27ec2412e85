#pragma once

#include <memory>
#include <span>
#include <vector>

#include "math/simd.h"
#include "nn/graph.h"
#include "nn/small/kernels.h"
#include "nn/small/observation.h"

// The back end for networks so small that a call into LibTorch or oneDNN would cost more than the
// whole forward pass.

namespace agon {

// A graph, with the place of each tensor in one flat vector of weights. The graph has no boards,
// keeps its matrices inputs first, and has only whole layers as outputs. If its observations are
// sparse, only dense layers may read them.
class SmallLayout {
 public:
  static std::shared_ptr<const SmallLayout> Of(Graph graph) {
    return std::make_shared<SmallLayout>(std::move(graph));
  }
  explicit SmallLayout(Graph graph);

  const Graph& graph() const { return graph_; }
  // A GRU has two: for its input, and for its hidden state.
  std::span<const Affine> AffinesOf(LayerId id) const { return affines_[id]; }
  // The layers that have weights, in the order of those: first the ones with matrices, which then
  // tend to start on cache lines, and then the layer norms.
  std::span<const LayerId> weight_order() const { return weight_order_; }
  // What the first output needs, which is all that playing computes.
  std::span<const LayerId> acting_layers() const { return acting_layers_; }

  int64_t size() const { return size_; }
  int inputs() const { return graph_.input_shape().channels; }
  int actions() const { return static_cast<int>(graph_.outputs()[0].count); }
  // 0 without a GRU.
  int hidden_size() const {
    return graph_.gru() == kNoLayer ? 0 : graph_[graph_.gru()].shape.channels;
  }
  int widest_layer() const { return widest_layer_; }

 private:
  void Place(LayerId id);

  Graph graph_;
  std::vector<std::vector<Affine>> affines_;
  std::vector<LayerId> weight_order_;
  std::vector<LayerId> acting_layers_;
  int64_t size_ = 0;
  int widest_layer_ = 0;
};

struct SmallNetwork {
  std::shared_ptr<const SmallLayout> layout;
  Floats weights;

  // Dense layers are orthogonal, with their initial_gain. A GRU's input matrix is Xavier's, and
  // each of its gates has an orthogonal one for the hidden state. Biases are 0.
  static SmallNetwork Untrained(std::shared_ptr<const SmallLayout> layout, uint64_t seed);

  // Gives the graph's first output, and updates `hidden_state`, which is zero at an episode's
  // start.
  void Forward(const Observation& observation, std::span<float> hidden_state,
               std::span<float> output) const;
};

// What Adam keeps for a small network, in the order of its weights.
struct AdamState {
  // Empty until it has taken a step.
  Floats first_moments;
  Floats second_moments;
  int64_t steps = 0;
};

}  // namespace agon

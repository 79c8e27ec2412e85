#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

// A network's architecture, without its weights. Checkpoints hold it and every back end runs it, so
// a new architecture is one function that builds a Graph.

namespace agon {

// What a layer gives for one position: a board with channels in each cell, or a plain vector.
struct Shape {
  // Both are 0 for a vector.
  int rows = 0;
  int columns = 0;
  int channels = 0;

  bool is_board() const { return rows > 0; }
  int64_t cells() const { return std::max<int64_t>(1, int64_t{rows} * columns); }
  int64_t size() const { return cells() * channels; }
  bool operator==(const Shape&) const = default;
};

enum class Operation : uint8_t {
  kInput,
  kConvolution,  // Keeps the board's size, and is followed by batch normalisation.
  kDense,        // Reads a board in the order row, column, channel.
  kGru,          // Its output is its hidden state, which it keeps for a sequence's next step.
  kLayerNorm,    // Over a vector.
  kGlobalPool,   // Each channel's mean over the board.
  kBroadcast,    // Repeats a vector in every cell of the input's board.
  kGather,       // A vector of chosen values of its input.
};

enum class Activation : uint8_t { kNone, kRelu, kTanh };

// An index into Graph::layers().
using LayerId = int;
inline constexpr LayerId kInputLayer = 0;
inline constexpr LayerId kNoLayer = -1;
inline constexpr int kNoIndex = -1;

// A layer computes activation(operation(input) + addend).
struct LayerOptions {
  LayerId addend = kNoLayer;
  Activation activation = Activation::kNone;
  // No gradient flows from this layer into its input.
  bool detached = false;
  // A checkpoint keeps neither of these. The first scales what a new layer gives, and the second
  // is added to each of its first weights.
  double initial_gain = 1;
  double initial_offset = 0;
};

struct Layer : LayerOptions {
  // What the names of its tensors start with.
  std::string name;
  Operation operation = Operation::kInput;
  LayerId input = kNoLayer;
  // The side of a convolution's kernel, which is odd.
  int kernel = 0;
  // What a gather takes, in the order row, column, channel. kNoIndex gives 0.
  std::vector<int> indices;
  Shape input_shape;
  Shape shape;
  // The last layer that needs its result.
  LayerId last_reader = kNoLayer;
  // Whether one of the graph's outputs is in its result. Such a layer always computes in fp32.
  bool holds_output = false;

  bool is_linear() const {
    return operation == Operation::kConvolution || operation == Operation::kDense;
  }
};

// A stretch of one layer's result, with a board in the order row, column, channel.
struct GraphOutput {
  std::string name;
  LayerId layer = kNoLayer;
  int64_t first = 0;
  int64_t count = 0;
};

// The outputs that players and learners look for.
inline constexpr const char* kPolicyOutput = "policy";  // A logit for each action.
inline constexpr const char* kValueOutput = "value";
// For each cell: 1 if the mover will end up with it, and -1 if the opponent will.
inline constexpr const char* kOwnershipOutput = "ownership";
inline constexpr const char* kActionValuesOutput = "action_values";

// How the matrices of dense layers and GRUs are stored.
enum class MatrixOrder : uint8_t {
  kOutputsFirst,  // As PyTorch's Linear.
  kInputsFirst,   // For the kernels in small/, which add up one row for each input.
};

class Graph {
 public:
  Graph() = default;
  Graph(const Shape& input, MatrixOrder order);

  // Each of these adds a layer that reads earlier ones. Shapes that do not fit are a broken
  // invariant.
  LayerId Convolution(std::string name, LayerId input, int channels, int kernel,
                      const LayerOptions& options = {});
  LayerId Dense(std::string name, LayerId input, int units, const LayerOptions& options = {});
  LayerId Gru(std::string name, LayerId input, int units);
  LayerId LayerNorm(std::string name, LayerId input, const LayerOptions& options = {});
  LayerId GlobalPool(std::string name, LayerId input, const LayerOptions& options = {});
  LayerId Broadcast(std::string name, LayerId input, const LayerOptions& options = {});
  LayerId Gather(std::string name, LayerId input, std::vector<int> indices,
                 const LayerOptions& options = {});
  // Names all of a layer's result, or a stretch of it.
  void Output(std::string name, LayerId layer);
  void Output(GraphOutput output);

  // What the functions above come to, for descriptions that may be wrong. The layer's shapes are
  // worked out from its input and `channels`.
  absl::StatusOr<LayerId> TryLayer(Layer layer, int channels);
  absl::Status TryOutput(GraphOutput output);

  MatrixOrder matrix_order() const { return matrix_order_; }
  const Shape& input_shape() const { return layers_[kInputLayer].shape; }
  // In an order in which they can be computed. The first is the input.
  std::span<const Layer> layers() const { return layers_; }
  LayerId size() const { return static_cast<LayerId>(layers_.size()); }
  const Layer& operator[](LayerId id) const { return layers_[id]; }
  std::span<const GraphOutput> outputs() const { return outputs_; }
  // Null if there is none.
  const GraphOutput* FindOutput(std::string_view name) const;
  // A graph has at most one. kNoLayer if it has none.
  LayerId gru() const { return gru_; }

  // The layers that must be computed to get `wanted`, in order, if the result of `given` is known.
  std::vector<LayerId> LayersFor(LayerId wanted, LayerId given = kInputLayer) const;

  // What the architecture's function was given, for people. They have no effect.
  std::map<std::string, int> settings;

 private:
  LayerId Add(std::string name, Operation operation, LayerId input, int channels, int kernel,
              const LayerOptions& options);
  bool Has(LayerId id) const { return id >= 0 && id < size(); }

  MatrixOrder matrix_order_ = MatrixOrder::kOutputsFirst;
  std::vector<Layer> layers_;
  std::vector<GraphOutput> outputs_;
  LayerId gru_ = kNoLayer;
};

}  // namespace agon

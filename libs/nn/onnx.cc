#include "nn/onnx.h"

#include "agon/v1/onnx.pb.h"
#include "nn/folding.h"

namespace agon {
namespace {

constexpr int kIrVersion = 8;
constexpr int kOperatorSet = 17;
constexpr int kFloatType = 1;
constexpr int kInt64Type = 7;
constexpr int kIntAttribute = 2;
constexpr int kIntsAttribute = 7;

using Integers = std::vector<int64_t>;

void Describe(const std::string& name, const Integers& after_batch, v1::OnnxValue& value) {
  value.set_name(name);
  v1::OnnxValue::TensorType& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(kFloatType);
  type.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const int64_t size : after_batch) type.mutable_shape()->add_dim()->set_dim_value(size);
}

// Its functions give the name of the value that they have added. A board is [batch, channel, row,
// column], and a vector is [batch, channel].
class OnnxWriter {
 public:
  OnnxWriter(const Network& network, v1::OnnxGraph& onnx)
      : graph_(network.graph), weights_(network.weights), onnx_(onnx) {}

  void Write() {
    const auto [rows, columns, planes] = graph_.input_shape();
    Describe("planes", {rows, columns, planes}, *onnx_.add_input());
    results_ = {With("perm", {0, 3, 1, 2}, Node("Transpose", {"planes"}))};
    for (const Layer& layer : graph_.layers().subspan(1)) {
      std::string result = Operate(layer);
      if (layer.addend != kNoLayer) result = Node("Add", {result, results_[layer.addend]});
      if (layer.activation != Activation::kNone) {
        result = Node(layer.activation == Activation::kRelu ? "Relu" : "Tanh", {result});
      }
      results_.push_back(result);
    }
    for (const auto& [name, layer, first, count] : graph_.outputs()) {
      const std::string part = Node(
          "Slice", {AsRows(layer), Constant({first}), Constant({first + count}), Constant({1})});
      Node(name == kValueOutput ? "Tanh" : "Identity", {part});
      onnx_.mutable_node()->rbegin()->set_output(0, name);
      Describe(name, {count}, *onnx_.add_output());
    }
  }

 private:
  std::string Node(const char* operation, const std::vector<std::string>& inputs) {
    v1::OnnxNode& node = *onnx_.add_node();
    node.set_op_type(operation);
    node.mutable_input()->Assign(inputs.begin(), inputs.end());
    node.add_output(absl::StrCat("result_", onnx_.node_size()));
    return node.output(0);
  }

  // These two give the last node an attribute, and pass its result on.
  std::string With(const char* name, const Integers& values, std::string result) {
    v1::OnnxNode::Attribute& attribute = NewAttribute(name, kIntsAttribute);
    attribute.mutable_ints()->Assign(values.begin(), values.end());
    return result;
  }
  std::string WithOne(const char* name, int64_t value, std::string result) {
    NewAttribute(name, kIntAttribute).set_i(value);
    return result;
  }

  v1::OnnxNode::Attribute& NewAttribute(const char* name, int type) {
    v1::OnnxNode::Attribute& attribute = *onnx_.mutable_node()->rbegin()->add_attribute();
    attribute.set_name(name);
    attribute.set_type(type);
    return attribute;
  }

  v1::OnnxTensor& NewTensor(const Integers& shape, int type) {
    v1::OnnxTensor& tensor = *onnx_.add_initializer();
    tensor.set_name(absl::StrCat("constant_", onnx_.initializer_size()));
    tensor.set_data_type(type);
    tensor.mutable_dims()->Assign(shape.begin(), shape.end());
    return tensor;
  }

  std::string Constant(const Integers& values) {
    v1::OnnxTensor& tensor = NewTensor({std::ssize(values)}, kInt64Type);
    tensor.mutable_int64_data()->Assign(values.begin(), values.end());
    return tensor.name();
  }

  std::string Weights(const Integers& shape, const std::vector<float>& values) {
    v1::OnnxTensor& tensor = NewTensor(shape, kFloatType);
    tensor.mutable_float_data()->Assign(values.begin(), values.end());
    return tensor.name();
  }

  // [batch, size], with a board in the order row, column, channel.
  std::string AsRows(LayerId id) {
    if (!graph_[id].shape.is_board()) return results_[id];
    return Node("Flatten", {With("perm", {0, 2, 3, 1}, Node("Transpose", {results_[id]}))});
  }

  std::string Linear(const Layer& layer) {
    const FoldedLayer folded = FoldLayer(layer, weights_);
    const std::string matrix =
        Weights(ParametersOf(layer, graph_.matrix_order())[0].shape, folded.weights);
    const std::string bias = Weights({layer.shape.channels}, folded.bias);
    if (layer.operation == Operation::kDense) {
      return WithOne("transB", 1, Node("Gemm", {AsRows(layer.input), matrix, bias}));
    }
    return With("pads", Integers(4, layer.kernel / 2),
                Node("Conv", {results_[layer.input], matrix, bias}));
  }

  // The input gets a zero in front, for kNoIndex.
  std::string Gather(const Layer& layer) {
    Integers indices;
    for (const int index : layer.indices) indices.push_back(index - kNoIndex);
    const std::string padded = Node("Pad", {AsRows(layer.input), Constant({0, 1, 0, 0})});
    return WithOne("axis", 1, Node("Gather", {padded, Constant(indices)}));
  }

  std::string Operate(const Layer& layer) {
    const std::string& input = results_[layer.input];
    const auto part = [&](const char* suffix) {
      return Weights({layer.shape.channels}, weights_.at(layer.name + suffix).values);
    };
    switch (layer.operation) {
      case Operation::kLayerNorm:
        return Node("LayerNormalization", {input, part(".weight"), part(".bias")});
      case Operation::kGlobalPool:
        return Node("Flatten", {Node("GlobalAveragePool", {input})});
      case Operation::kBroadcast:
        return Node("Expand", {Node("Unsqueeze", {input, Constant({2, 3})}),
                               Constant({layer.shape.rows, layer.shape.columns})});
      case Operation::kGather:
        return Gather(layer);
      default:
        return Linear(layer);
    }
  }

  const Graph& graph_;
  const TensorMap& weights_;
  v1::OnnxGraph& onnx_;
  std::vector<std::string> results_;  // By layer.
};

}  // namespace

std::string ToOnnx(const BoardModel& model) {
  v1::OnnxModel onnx;
  onnx.set_ir_version(kIrVersion);
  onnx.set_producer_name("Agon");
  onnx.add_opset_import()->set_version(kOperatorSet);
  const GameInfo& info = model.game->info();
  for (const auto& [key, value] : {std::pair("game", info.spec),
                                   std::pair("rules_version", absl::StrCat(info.rules_version))}) {
    v1::OnnxModel::Property& property = *onnx.add_metadata_props();
    property.set_key(key);
    property.set_value(value);
  }
  onnx.mutable_graph()->set_name(info.spec);
  OnnxWriter(model, *onnx.mutable_graph()).Write();
  return onnx.SerializeAsString();
}

}  // namespace agon

#include "learn/fused_dense.h"

#include "ATen/ops/empty.h"
#include "math/dense.h"
#include "torch/csrc/autograd/custom_function.h"

namespace agon {
namespace {

constexpr int64_t kMostSmallWeights = 1 << 18;

// `left` and `right` are contiguous.
at::Tensor MatrixProduct(const at::Tensor& left, bool left_transposed, const at::Tensor& right,
                         const float* bias = nullptr) {
  const auto rows = static_cast<int>(left.size(left_transposed ? 1 : 0));
  at::Tensor product = at::empty({rows, right.size(1)}, at::kFloat);
  Multiply({.left = left.const_data_ptr<float>(),
            .right = right.const_data_ptr<float>(),
            .bias = bias,
            .out = product.mutable_data_ptr<float>(),
            .rows = rows,
            .depth = static_cast<int>(right.size(0)),
            .columns = static_cast<int>(right.size(1)),
            .left_transposed = left_transposed});
  return product;
}

// NOLINTBEGIN(readability-identifier-naming): LibTorch's names.
struct DenseFunction : torch::autograd::Function<DenseFunction> {
  // `input` is [rows, inputs], and `matrix` [outputs, inputs].
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& input,
                            const at::Tensor& matrix, const at::Tensor& bias) {
    context->save_for_backward({input, matrix});
    const at::Tensor transposed = at::empty({matrix.size(1), matrix.size(0)}, at::kFloat);
    Transpose(matrix.const_data_ptr<float>(), static_cast<int>(matrix.size(0)),
              static_cast<int>(matrix.size(1)), transposed.mutable_data_ptr<float>());
    return MatrixProduct(input, /*left_transposed=*/false, transposed,
                         bias.const_data_ptr<float>());
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& of_outputs) {
    const torch::autograd::variable_list saved = context->get_saved_variables();
    const at::Tensor& input = saved[0];
    const at::Tensor& matrix = saved[1];
    const at::Tensor of_output = of_outputs[0].contiguous();
    return {MatrixProduct(of_output, /*left_transposed=*/false, matrix),
            MatrixProduct(of_output, /*left_transposed=*/true, input), of_output.sum(0)};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool IsSmallDense(const Graph& graph, const Layer& layer) {
  return layer.operation == Operation::kDense &&
         graph.matrix_order() == MatrixOrder::kOutputsFirst &&
         int64_t{1} * layer.input_shape.size() * layer.shape.channels <= kMostSmallWeights;
}

at::Tensor TrainSmallDense(const Layer& layer, const TorchTensors& weights,
                           const at::Tensor& input) {
  return DenseFunction::apply(ToRows(input).contiguous(),
                              weights.at(layer.name + ".weight").contiguous(),
                              weights.at(layer.name + ".bias"));
}

}  // namespace agon

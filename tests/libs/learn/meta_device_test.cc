// Tensors on `meta` have shapes but no data. So, without a GPU, it shows a training step that mixes
// devices or waits for a value.

#include "ATen/core/dispatch/Dispatcher.h"
#include "ATen/ops/zeros.h"
#include "learn/network_trainer.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"
#include "torch/library.h"

namespace agon {
namespace {

// Stands in for a meta kernel that only PyTorch's Python side has. It demands that every argument
// is on `meta`, and gets the results' shapes and types from the CPU's kernel.
void ShapesFromCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const auto convert = [&](size_t count, c10::DeviceType from, c10::DeviceType to) {
    for (c10::IValue& value : std::span(*stack).last(count)) {
      if (!value.isTensor() || !value.toTensor().defined()) continue;
      const at::Tensor tensor = value.toTensor();
      if (tensor.device().type() != from) throw std::logic_error("devices are mixed");
      value = at::zeros(tensor.sizes(), tensor.options().device(to));
    }
  };
  convert(op.schema().arguments().size(), c10::kMeta, c10::kCPU);
  op.callBoxed(stack);
  convert(op.schema().returns().size(), c10::kCPU, c10::kMeta);
}

// The same for a kernel that takes lists of tensors, and returns nothing.
void UpdateInPlace(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const size_t count = op.schema().arguments().size();
  for (const c10::IValue& argument : std::span(*stack).last(count)) {
    argument.visit([](const c10::IValue& value) {
      if (value.isTensor() && !value.toTensor().is_meta())
        throw std::logic_error("devices are mixed");
      return false;
    });
  }
  torch::jit::drop(*stack, count);
}

class MetaDeviceTest : public testing::TestWithParam<NetworkTrainer::Arithmetic> {
 protected:
  MetaDeviceTest() {
    for (const char* op : {"convolution", "convolution_backward", "native_batch_norm",
                           "native_batch_norm_backward"}) {
      kernels_.impl(op, torch::CppFunction::makeFromBoxedFunction<ShapesFromCpu>());
    }
    kernels_.impl("_fused_adamw_.tensor_lr",
                  torch::CppFunction::makeFromBoxedFunction<UpdateInPlace>());
  }

  torch::Library kernels_ = MAKE_TORCH_LIBRARY_IMPL(aten, Meta);
};

TEST_P(MetaDeviceTest, TrainingStepsStayOnTheDevice) {
  BoardModel model = BusyModel("go(size=5)", /*cell_heads=*/true);
  const Positions batch = RandomPositions(*model.game, 8, 1);
  // The second trainer also loads an optimiser's state.
  for (int round = 0; round < 2; ++round) {
    NetworkTrainer trainer(model, "meta", GetParam(), NetworkTrainer::Optimizer::kMuon);
    for (int step = 0; step < 2; ++step) trainer.Step(batch, {0.01, 0.1, 1.5, 2});
    EXPECT_THAT([&] { trainer.MeanLosses(); },
                testing::ThrowsMessage<c10::Error>(HasSubstr("meta")));
    NetworkTrainer real(model, "cpu", GetParam(), NetworkTrainer::Optimizer::kMuon);
    real.Step(batch, {});
    real.SaveTo(model);
  }
  EXPECT_ANY_THROW(at::zeros({2}, at::kMeta).mul(at::zeros({2})));
}

INSTANTIATE_TEST_SUITE_P(Both, MetaDeviceTest,
                         testing::Values(NetworkTrainer::Arithmetic::kFp32,
                                         NetworkTrainer::Arithmetic::kBf16));

}  // namespace
}  // namespace agon

#include "nn/torch/torch_tensors.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "ATen/ops/empty.h"
#include "ATen/ops/zeros_like.h"

namespace agon {

at::Tensor ToTorch(const Tensor& tensor, at::Device device) {
  const at::Tensor copy = at::empty(tensor.shape, at::kFloat);
  std::ranges::copy(tensor.values, copy.data_ptr<float>());
  return copy.to(device).contiguous(copy.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                                    : at::MemoryFormat::Contiguous);
}

Tensor FromTorch(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().cpu().contiguous();
  const auto* values = plain.const_data_ptr<float>();
  return {plain.sizes().vec(), {values, values + plain.numel()}};
}

std::vector<at::Tensor> TakeGradients(std::span<const at::Tensor> parameters) {
  std::vector<at::Tensor> gradients;
  gradients.reserve(parameters.size());
  for (const at::Tensor& parameter : parameters) {
    gradients.push_back(std::exchange(parameter.mutable_grad(), at::Tensor()));
  }
  return gradients;
}

at::Tensor HostBuffer(at::IntArrayRef shape, at::ScalarType type, at::Device device) {
  at::Tensor buffer = at::empty(shape, at::dtype(type).pinned_memory(device.is_cuda()));
  // zero_() would start a team of threads for each of a worker's slots.
  std::fill_n(static_cast<std::byte*>(buffer.mutable_data_ptr()), buffer.nbytes(), std::byte{0});
  return buffer;
}

at::Tensor ToRows(const at::Tensor& activations) {
  return activations.dim() == 4 ? activations.permute({0, 2, 3, 1}).flatten(1) : activations;
}

at::Tensor LoadMoment(const TensorMap& state, const std::string& name,
                      const at::Tensor& parameter) {
  if (state.empty()) return at::zeros_like(parameter);
  const auto found = state.find(name);
  if (found == state.end() || found->second.shape != parameter.sizes().vec()) {
    throw std::invalid_argument("the optimiser's tensor " + name + " is missing or misshapen");
  }
  return ToTorch(found->second, parameter.device());
}

}  // namespace agon

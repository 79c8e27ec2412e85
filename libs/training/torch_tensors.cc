#include "training/torch_tensors.h"

#include <algorithm>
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

at::Tensor ToPlanes(const GameInfo& game, std::span<const uint8_t> encodings, at::Device device,
                    at::ScalarType type) {
  const at::Tensor bytes = at::empty({std::ssize(encodings)}, at::kByte);
  std::ranges::copy(encodings, bytes.data_ptr<uint8_t>());
  return bytes.to(device)
      .to(type)
      .view({-1, game.rows, game.columns, game.planes})
      .permute({0, 3, 1, 2});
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

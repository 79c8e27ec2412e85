#include "training/torch_tensors.h"

#include <algorithm>

#include "ATen/ops/empty.h"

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

}  // namespace agon

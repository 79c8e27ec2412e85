#include "learn/sparse_rows.h"

#include <algorithm>

#include "ATen/ops/embedding_bag.h"
#include "ATen/ops/empty.h"

namespace agon {

SparseRows::SparseRows(const FeatureRows& rows, at::Device device)
    : columns_(at::empty({std::ssize(rows.features)}, at::kInt)),
      values_(at::empty({std::ssize(rows.features)}, at::kFloat)),
      starts_(at::empty({std::ssize(rows.starts)}, at::kInt)) {
  std::ranges::transform(rows.features, columns_.mutable_data_ptr<int>(), &Feature::index);
  std::ranges::transform(rows.features, values_.mutable_data_ptr<float>(), &Feature::value);
  std::ranges::copy(rows.starts, starts_.mutable_data_ptr<int>());
  if (device.is_cpu()) return;
  for (at::Tensor* tensor : {&columns_, &values_, &starts_}) *tensor = tensor->to(device);
}

at::Tensor SparseRows::Times(const at::Tensor& dense) const {
  constexpr int kSum = 0;
  return std::get<0>(at::embedding_bag(dense, columns_, starts_, /*scale_grad_by_freq=*/false, kSum,
                                       /*sparse=*/false, values_, /*include_last_offset=*/true));
}

}  // namespace agon

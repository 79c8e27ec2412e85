#pragma once

// For files in nn/torch and learn only: other code stays clear of LibTorch's headers.

#include "ATen/core/Tensor.h"
#include "learn/feature_rows.h"

namespace agon {

// A matrix of observations on a device. In a grid world, nearly all of its values are 0.
class SparseRows {
 public:
  SparseRows(const FeatureRows& rows, at::Device device);

  // The matrix product, which autograd can follow into `dense`.
  at::Tensor Times(const at::Tensor& dense) const;

 private:
  at::Tensor columns_;
  at::Tensor values_;
  at::Tensor starts_;
};

}  // namespace agon

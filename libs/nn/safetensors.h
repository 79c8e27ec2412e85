#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace agon {

inline constexpr size_t kMaxModelBytes = size_t{2} << 30;

// Row-major float32.
struct Tensor {
  std::vector<int64_t> shape;
  std::vector<float> values;

  static Tensor Filled(std::vector<int64_t> shape, float value);

  bool operator==(const Tensor&) const = default;
};

using TensorMap = std::map<std::string, Tensor>;
using Metadata = std::map<std::string, std::string>;

// The content of a safetensors file whose tensors are all F32.
struct TensorFile {
  TensorMap tensors;
  Metadata metadata;
};

// Equal contents give equal bytes.
std::string SerializeTensorFile(const TensorFile& file);

// Safe on any input.
absl::StatusOr<TensorFile> ParseTensorFile(std::string_view bytes);

}  // namespace agon

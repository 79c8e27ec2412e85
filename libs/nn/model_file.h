#pragma once

// What every kind of checkpoint shares: a named and versioned format, and a checksum.

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "base/text.h"
#include "nn/safetensors.h"

namespace agon {

struct ModelFormat {
  std::string_view name;
  int version = 0;
  // Follows "an Agon" in errors.
  std::string_view description;
};

// How long a model was trained, in its method's steps.
struct TrainingHistory {
  int64_t seed = 0;
  int64_t total_steps = 0;
  // Those of the total that a NashConv retry added.
  int64_t extra_steps = 0;

  void WriteTo(TensorFile& file) const;
  // All zero if the file has none.
  static absl::StatusOr<TrainingHistory> Read(TensorFile& file);
};

// Equal contents give equal bytes.
std::string SealModelFile(TensorFile file, const ModelFormat& format);

// Refuses a damaged file, another format, a newer version and non-finite numbers.
absl::StatusOr<TensorFile> OpenModelFile(std::string_view bytes, const ModelFormat& format);

// A checkpoint of any kind, less what only training on would need.
absl::StatusOr<std::string> WithoutOptimizer(std::string_view bytes);

// Names the first tensor that holds a NaN or an infinity.
absl::Status CheckFinite(const TensorMap& tensors);

template <typename Integer>
absl::Status ReadInteger(TensorFile& file, const std::string& key, int64_t min, int64_t max,
                         Integer& value) {
  const std::string& text = file.metadata[key];
  if (absl::SimpleAtoi(text, &value) && value >= min && value <= max) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("bad metadata: ", key, " is ", Quote(text)));
}

}  // namespace agon

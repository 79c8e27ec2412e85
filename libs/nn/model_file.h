#pragma once

#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "base/text.h"
#include "nn/safetensors.h"

// What all of Agon's safetensors files share: a named and versioned format, and a checksum.

namespace agon {

struct ModelFormat {
  std::string_view name;
  int version = 0;
  // Follows "an Agon" in errors.
  std::string_view description;
};

// Equal contents give equal bytes.
std::string SealModelFile(TensorFile file, const ModelFormat& format);

// Refuses a damaged file, another format, a newer version and non-finite numbers.
absl::StatusOr<TensorFile> OpenModelFile(std::string_view bytes, const ModelFormat& format);

std::string SerializeWithChecksum(TensorFile file);
// A file may have none: a program that edits the tensors leaves it out.
absl::Status CheckChecksum(const TensorFile& file);

// Names the first tensor that holds a NaN or an infinity.
absl::Status CheckFinite(const TensorMap& tensors);

// Empty if the key is missing.
std::string TextOf(const Metadata& metadata, const std::string& key);

template <typename Integer>
absl::Status ReadInteger(const Metadata& metadata, const std::string& key, int64_t min, int64_t max,
                         Integer& value) {
  const std::string text = TextOf(metadata, key);
  if (absl::SimpleAtoi(text, &value) && value >= min && value <= max) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("bad metadata: ", key, " is ", Quote(text)));
}

}  // namespace agon

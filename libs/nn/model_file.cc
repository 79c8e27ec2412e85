#include "nn/model_file.h"

#include <algorithm>
#include <cmath>

#include "absl/crc/crc32c.h"

namespace agon {
namespace {

std::string Checksum(const TensorMap& tensors) {
  absl::crc32c_t crc{0};
  for (const auto& [name, tensor] : tensors) {
    crc = absl::ExtendCrc32c(crc, {reinterpret_cast<const char*>(tensor.values.data()),
                                   tensor.values.size() * sizeof(float)});
  }
  return absl::StrCat(crc);
}

}  // namespace

std::string SealModelFile(TensorFile file, const ModelFormat& format) {
  file.metadata["format"] = format.name;
  file.metadata["format_version"] = absl::StrCat(format.version);
  return SerializeWithChecksum(std::move(file));
}

absl::StatusOr<TensorFile> OpenModelFile(std::string_view bytes, const ModelFormat& format) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  if (file.metadata["format"] != format.name) {
    return absl::InvalidArgumentError(
        absl::StrCat("a safetensors file, but not an Agon ", format.description));
  }
  int version = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(file.metadata, "format_version", 1, INT32_MAX, version));
  if (version > format.version) {
    return absl::FailedPreconditionError(absl::StrCat("checkpoint format version ", version,
                                                      " is newer than this build's ",
                                                      format.version, "; upgrade Agon"));
  }
  AGON_RETURN_IF_ERROR(CheckChecksum(file));
  AGON_RETURN_IF_ERROR(CheckFinite(file.tensors));
  return file;
}

std::string SerializeWithChecksum(TensorFile file) {
  file.metadata["crc32c"] = Checksum(file.tensors);
  return SerializeTensorFile(file);
}

absl::Status CheckChecksum(const TensorFile& file) {
  const auto stored = file.metadata.find("crc32c");
  if (stored == file.metadata.end() || stored->second == Checksum(file.tensors)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("damaged: its tensors do not match their checksum");
}

std::string TextOf(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? "" : found->second;
}

absl::Status CheckFinite(const TensorMap& tensors) {
  for (const auto& [name, tensor] : tensors) {
    if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
      return absl::InvalidArgumentError(
          absl::StrCat("tensor ", Quote(name), " holds a number that is not finite"));
    }
  }
  return absl::OkStatus();
}

}  // namespace agon

#include "nn/model_file.h"

#include <algorithm>
#include <cmath>

#include "absl/crc/crc32c.h"

namespace agon {
namespace {

constexpr const char* kSeed = "SEED";
constexpr const char* kTotalSteps = "TOTAL_TIMESTEPS";
constexpr const char* kExtraSteps = "AUTO_RESUME_EXTRA_TIMESTEPS";

std::string Checksum(const TensorMap& tensors) {
  absl::crc32c_t crc{0};
  for (const auto& [name, tensor] : tensors) {
    crc = absl::ExtendCrc32c(crc, {reinterpret_cast<const char*>(tensor.values.data()),
                                   tensor.values.size() * sizeof(float)});
  }
  return absl::StrCat(crc);
}

// A program that edits the tensors leaves the checksum out.
absl::Status CheckChecksum(const TensorFile& file) {
  const auto stored = file.metadata.find("crc32c");
  if (stored == file.metadata.end() || stored->second == Checksum(file.tensors))
    return absl::OkStatus();
  return absl::InvalidArgumentError("damaged: its tensors do not match their checksum");
}

}  // namespace

void TrainingHistory::WriteTo(TensorFile& file) const {
  if (total_steps == 0) return;
  file.metadata[kSeed] = absl::StrCat(seed);
  file.metadata[kTotalSteps] = absl::StrCat(total_steps);
  if (extra_steps > 0) file.metadata[kExtraSteps] = absl::StrCat(extra_steps);
}

absl::StatusOr<TrainingHistory> TrainingHistory::Read(TensorFile& file) {
  TrainingHistory history;
  for (const auto& [key, value] :
       {std::pair(kSeed, &history.seed), std::pair(kTotalSteps, &history.total_steps),
        std::pair(kExtraSteps, &history.extra_steps)}) {
    if (file.metadata.contains(key)) {
      AGON_RETURN_IF_ERROR(ReadInteger(file, key, 0, INT64_MAX, *value));
    }
  }
  return history;
}

std::string SealModelFile(TensorFile file, const ModelFormat& format) {
  file.metadata["format"] = format.name;
  file.metadata["format_version"] = absl::StrCat(format.version);
  file.metadata["crc32c"] = Checksum(file.tensors);
  return SerializeTensorFile(file);
}

absl::StatusOr<TensorFile> OpenModelFile(std::string_view bytes, const ModelFormat& format) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  if (file.metadata["format"] != format.name) {
    return absl::InvalidArgumentError(
        absl::StrCat("a safetensors file, but not an Agon ", format.description));
  }
  int version = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(file, "format_version", 1, INT32_MAX, version));
  if (version > format.version) {
    return absl::FailedPreconditionError(absl::StrCat("checkpoint format version ", version,
                                                      " is newer than this build's ",
                                                      format.version, "; upgrade Agon"));
  }
  AGON_RETURN_IF_ERROR(CheckChecksum(file));
  AGON_RETURN_IF_ERROR(CheckFinite(file.tensors));
  return file;
}

absl::StatusOr<std::string> WithoutOptimizer(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  if (!file.metadata["format"].starts_with("agon")) {
    return absl::InvalidArgumentError("a safetensors file, but not an Agon checkpoint");
  }
  AGON_RETURN_IF_ERROR(CheckChecksum(file));
  std::erase_if(file.tensors,
                [](const auto& item) { return item.first.starts_with("optimizer."); });
  for (auto& [key, value] : file.metadata) {
    if (key.ends_with("optimizer_steps")) value = "0";
  }
  file.metadata["crc32c"] = Checksum(file.tensors);
  return SerializeTensorFile(file);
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

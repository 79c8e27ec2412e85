#include "nn/safetensors.h"

#include <bit>
#include <cstring>
#include <functional>
#include <numeric>

#include "base/status.h"
#include "base/text.h"
#include "nlohmann/json.hpp"

namespace agon {
namespace {

static_assert(std::endian::native == std::endian::little);

using nlohmann::json;  // Sorts its keys.

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr size_t kMaxHeaderBytes = 16 << 20;

absl::Status Malformed(std::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat("not a valid safetensors file: ", why));
}

// Throws if a field is missing or has the wrong type.
absl::StatusOr<Tensor> ParseTensor(const json& entry, std::string_view data) {
  if (entry.at("dtype") != "F32") return Malformed("it is not F32");
  Tensor tensor{.shape = entry.at("shape").get<std::vector<int64_t>>()};
  uint64_t bytes = sizeof(float);
  for (const int64_t size : tensor.shape) {
    if (size <= 0 || __builtin_mul_overflow(bytes, size, &bytes)) return Malformed("bad shape");
  }
  const auto [begin, end] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
  if (begin > end || end - begin != bytes) return Malformed("its size does not match its shape");
  if (end > data.size()) return Malformed("the file is truncated");
  tensor.values.resize(bytes / sizeof(float));
  std::memcpy(tensor.values.data(), &data[begin], bytes);
  return tensor;
}

absl::StatusOr<TensorFile> ParseContent(std::string_view header_text, std::string_view data) {
  bool too_deep = false;
  const json header = json::parse(header_text, [&](int depth, json::parse_event_t, json&) {
    too_deep = too_deep || depth > 4;
    return !too_deep;
  });
  if (too_deep || !header.is_object()) return Malformed("the header is not a table of tensors");
  TensorFile file;
  size_t used = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) {
      entry.get_to(file.metadata);
      continue;
    }
    AGON_ASSIGN_OR_RETURN(Tensor tensor, Annotate(ParseTensor(entry, data), Quote(name)));
    used += tensor.values.size() * sizeof(float);
    if (used > data.size()) return Malformed("tensors overlap");
    file.tensors[name] = std::move(tensor);
  }
  if (used != data.size()) return Malformed("it has bytes that belong to no tensor");
  return file;
}

}  // namespace

Tensor Tensor::Filled(std::vector<int64_t> shape, float value) {
  const int64_t size = std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies{});
  return {std::move(shape), std::vector<float>(size, value)};
}

std::string SerializeTensorFile(const TensorFile& file) {
  json header = {{kMetadataKey, file.metadata}};
  size_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const size_t end = offset + tensor.values.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.append(-text.size() % kLengthBytes, ' ');

  const uint64_t length = text.size();
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.reserve(kLengthBytes + length + offset);
  bytes += text;
  for (const auto& [name, tensor] : file.tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.values.data()),
                 tensor.values.size() * sizeof(float));
  }
  return bytes;
}

absl::StatusOr<TensorFile> ParseTensorFile(std::string_view bytes) {
  if (bytes.size() < kLengthBytes) return Malformed("it is too short");
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  bytes.remove_prefix(kLengthBytes);
  if (length > kMaxHeaderBytes) return Malformed("it does not start with a header");
  if (length > bytes.size()) return Malformed("the file is truncated");
  try {
    return ParseContent(bytes.substr(0, length), bytes.substr(length));
  } catch (const json::exception&) {
    return Malformed("the header is damaged");
  }
}

}  // namespace agon

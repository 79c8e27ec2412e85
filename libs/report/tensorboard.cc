#include "report/tensorboard.h"

#include <bit>
#include <cmath>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "google/protobuf/unknown_field_set.h"

namespace agon {
namespace {

// A message that is built without its schema.
using Fields = google::protobuf::UnknownFieldSet;

// Field numbers of TensorFlow's Event, Summary and Summary.Value.
constexpr int kWallTime = 1;
constexpr int kStep = 2;
constexpr int kFileVersion = 3;
constexpr int kSummary = 5;
constexpr int kValue = 1;
constexpr int kTag = 1;
constexpr int kSimpleValue = 2;

std::string Serialize(const Fields& fields) {
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

std::string LittleEndian(auto number) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string WithMaskedCrc(const std::string& bytes) {
  const auto crc = static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
  return bytes + LittleEndian(std::rotr(crc, 15) + uint32_t{0xa282ead8});
}

// An event with one more field, framed as a TFRecord.
std::string Record(absl::Time now, int64_t step, int field, const std::string& content) {
  Fields event;
  event.AddFixed64(kWallTime,
                   std::bit_cast<uint64_t>(absl::ToDoubleSeconds(now - absl::UnixEpoch())));
  event.AddVarint(kStep, step);
  event.AddLengthDelimited(field, content);
  const std::string bytes = Serialize(event);
  return WithMaskedCrc(LittleEndian(uint64_t{bytes.size()})) + WithMaskedCrc(bytes);
}

void AddScalars(const Json& json, std::string tag, Fields& summary) {
  if (json.is_structured()) {
    // Sides that take turns in one section need curves of their own.
    if (json.contains("side")) absl::StrAppend(&tag, "/", json["side"].get<std::string>());
    for (const auto& item : json.items()) AddScalars(item.value(), tag + "/" + item.key(), summary);
  } else if (json.is_number() && std::isfinite(json.get<double>())) {
    Fields value;
    value.AddLengthDelimited(kTag, ToUtf8(tag));
    value.AddFixed32(kSimpleValue, std::bit_cast<uint32_t>(json.get<float>()));
    summary.AddLengthDelimited(kValue, Serialize(value));
  }
}

}  // namespace

std::string TensorBoardEvents(const Json& row, absl::Time now) {
  Fields summary;
  for (const auto& item : row.items()) {
    if (item.key() == "format_version" || item.key() == "seed" || item.key() == "stage") continue;
    AddScalars(item.value(), item.key(), summary);
  }
  const int64_t stage = row.at("stage");
  return (stage == 0 ? Record(now, 0, kFileVersion, "brain.Event:2") : "") +
         Record(now, stage, kSummary, Serialize(summary));
}

}  // namespace agon

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "agon/v1/options.pb.h"
#include "config/yaml_tree.h"
#include "google/protobuf/message.h"

namespace agon {

// Reads and writes single keys of a config message, as their (key) options describe them.

using Field = google::protobuf::FieldDescriptor;
using Message = google::protobuf::Message;

const v1::Key& KeyOf(const Field& field);

std::vector<const Field*> FieldsOf(const google::protobuf::Descriptor& type);

// "section.name", or "name" at the top.
std::string JoinKey(std::string_view section, std::string_view name);

inline bool IsSection(const Field& field) {
  return field.message_type() != nullptr && !field.is_repeated();
}

// Gives the section's own keys their defaults.
void SetDefaults(Message& section);

bool IsDefault(const Message& section, const Field& field);

bool HasValue(const Message& message, const Field& field);

// Such as "a whole number from 1 to 64".
std::string DescribeValues(const Field& field);

// Sets a key that is not a section. If the value does not fit, the key is left as it was and the
// error reads "must be ...".
absl::Status SetValue(Message& message, const Field& field, const YamlNode& value);

// As SetValue, from YAML text.
absl::Status SetValue(Message& message, const Field& field, std::string_view yaml);

// YAML that SetValue reads back exactly.
std::string ValueToYaml(const Message& message, const Field& field);

}  // namespace agon

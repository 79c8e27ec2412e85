#include "config/schema.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "google/protobuf/reflection.h"

namespace agon {
namespace {

using Kind = YamlNode::Kind;

std::optional<bool> ParseBool(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<double> ParseDecimal(std::string_view text) {
  constexpr std::string_view kMinusSign = "\u2212";
  const std::string plain = absl::StrReplaceAll(text, {{"_", ""}, {kMinusSign, "-"}});
  double number = 0;
  if (text.starts_with('_') || !absl::SimpleAtod(plain, &number)) return std::nullopt;
  return number;
}

// A decimal, or a fraction such as 1/3. Every whole number that a key allows is exact as a double.
std::optional<double> ParseNumber(std::string_view text) {
  const size_t slash = text.find('/');
  const std::optional<double> numerator = ParseDecimal(text.substr(0, slash));
  const std::optional<double> denominator =
      slash == std::string_view::npos ? 1 : ParseDecimal(text.substr(slash + 1));
  if (!numerator || !denominator || *denominator == 0 || !std::isfinite(*denominator))
    return std::nullopt;
  return *numerator / *denominator + 0.0;  // Turns -0 into 0.
}

// YAML 1.1 readers, such as PyYAML, take an exponent without a decimal point for text.
std::string NumberToYaml(double number) {
  std::string text = fmt::format("{}", number);
  const size_t exponent = text.find('e');
  if (exponent != std::string::npos && !absl::StrContains(text, '.')) text.insert(exponent, ".0");
  return text;
}

std::string DescribeNode(const YamlNode& node) {
  if (node.kind == Kind::kScalar) return Quote(node.text);
  if (node.children.empty()) return "empty";
  return node.kind == Kind::kList ? "that list" : "a section";
}

std::optional<double> ParseInRange(const Field& field, std::string_view text) {
  const std::optional<double> number = ParseNumber(text);
  const v1::Key& key = KeyOf(field);
  return number && *number >= key.min() && *number <= key.max() ? number : std::nullopt;
}

bool IsTable(const Field& field) { return field.message_type() == v1::NumberRow::descriptor(); }

bool IsList(const YamlNode& node) { return node.kind == Kind::kList && !node.children.empty(); }

absl::Status Misfit(const Field& field, std::string_view found) {
  return absl::InvalidArgumentError(
      absl::StrCat("must be ", DescribeValues(field), ", not ", found));
}

absl::Status SetTable(Message& message, const Field& field, const YamlNode& value) {
  if (!IsList(value)) return Misfit(field, DescribeNode(value));
  std::vector<v1::NumberRow> rows;
  for (const auto& row : value.children) {
    v1::NumberRow& numbers = rows.emplace_back();
    if (!IsList(*row))
      return Misfit(field, absl::StrCat(DescribeNode(*row), " in row ", rows.size()));
    for (const auto& cell : row->children) {
      const std::optional<double> number = ParseInRange(field, cell->text);
      if (!number) {
        return Misfit(
            field,
            absl::StrCat(DescribeNode(*cell), " in row ", rows.size(), ", column ",
                         numbers.values_size() + 1,
                         IsList(*cell) ? "; give each player's payoffs a table of its own" : ""));
      }
      numbers.add_values(*number);
    }
  }
  message.GetReflection()
      ->GetMutableRepeatedFieldRef<v1::NumberRow>(&message, &field)
      .CopyFrom(rows);
  return absl::OkStatus();
}

std::string TableToYaml(const Message& message, const Field& field) {
  std::vector<std::string> rows;
  for (const v1::NumberRow& row :
       message.GetReflection()->GetRepeatedFieldRef<v1::NumberRow>(message, &field)) {
    rows.push_back(
        fmt::format("[{}]", fmt::join(row.values() | std::views::transform(NumberToYaml), ", ")));
  }
  return absl::StrCat("[", absl::StrJoin(rows, ", "), "]");
}

bool SetNumber(Message& message, const Field& field, std::string_view text) {
  const std::optional<double> number = ParseInRange(field, text);
  if (!number) return false;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (field.cpp_type() == Field::CPPTYPE_DOUBLE) {
    reflection.SetDouble(&message, &field, *number);
  } else if (*number != std::floor(*number)) {
    return false;
  } else if (field.cpp_type() == Field::CPPTYPE_INT32) {
    reflection.SetInt32(&message, &field, static_cast<int32_t>(*number));
  } else {
    reflection.SetInt64(&message, &field, static_cast<int64_t>(*number));
  }
  return true;
}

bool IsText(const YamlNode& node) {
  return node.kind == Kind::kScalar && ToUtf8(node.text) == node.text;
}

bool TrySet(Message& message, const Field& field, const YamlNode& value) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();

  if (field.is_repeated()) {
    if (!IsList(value) ||
        !std::ranges::all_of(value.children, [](const auto& item) { return IsText(*item); })) {
      return false;
    }
    reflection.ClearField(&message, &field);
    for (const auto& item : value.children) reflection.AddString(&message, &field, item->text);
    return true;
  }
  if (!IsText(value)) return false;
  if (field.cpp_type() == Field::CPPTYPE_STRING) {
    const auto& choices = KeyOf(field).choices();
    if (!choices.empty() && std::ranges::count(choices, value.text) == 0) return false;
    reflection.SetString(&message, &field, value.text);
    return true;
  }
  if (field.cpp_type() == Field::CPPTYPE_BOOL) {
    const std::optional<bool> flag = ParseBool(value.text);
    if (flag) reflection.SetBool(&message, &field, *flag);
    return flag.has_value();
  }
  return SetNumber(message, field, value.text);
}

std::string TextToYaml(const std::string& text) {
  const bool plain =
      !text.empty() && text != "null" && text != "y" && text != "n" && !ParseBool(text) &&
      std::ranges::all_of(text, [](char c) { return absl::ascii_islower(c) || c == '_'; });
  return plain ? text : Dump(text);
}

}  // namespace

const v1::Key& KeyOf(const Field& field) { return field.options().GetExtension(v1::key); }

std::vector<const Field*> FieldsOf(const google::protobuf::Descriptor& type) {
  std::vector<const Field*> fields(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) fields[i] = type.field(i);
  return fields;
}

std::string JoinKey(std::string_view section, std::string_view name) {
  return section.empty() ? std::string(name) : absl::StrCat(section, ".", name);
}

void SetDefaults(Message& section) {
  for (const Field* field : FieldsOf(*section.GetDescriptor())) {
    if (!KeyOf(*field).has_preset()) continue;
    ABSL_CHECK_OK(SetValue(section, *field, KeyOf(*field).preset()));
  }
}

bool IsDefault(const Message& section, const Field& field) {
  const std::unique_ptr<Message> defaults(section.New());
  SetDefaults(*defaults);
  return ValueToYaml(section, field) == ValueToYaml(*defaults, field);
}

bool HasValue(const Message& message, const Field& field) {
  return field.is_repeated() ? message.GetReflection()->FieldSize(message, &field) > 0
                             : message.GetReflection()->HasField(message, &field);
}

std::string DescribeValues(const Field& field) {
  const v1::Key& key = KeyOf(field);
  if (IsTable(field))
    return fmt::format("a list of lists of numbers from {} to {}", key.min(), key.max());
  if (field.is_repeated()) return "a list of one or more texts";
  if (!key.choices().empty()) return "one of " + absl::StrJoin(key.choices(), ", ");
  if (field.cpp_type() == Field::CPPTYPE_STRING) return key.path() ? "a path" : "text";
  if (field.cpp_type() == Field::CPPTYPE_BOOL) return "true or false";
  return fmt::format("a {}number from {} to {}",
                     field.cpp_type() == Field::CPPTYPE_DOUBLE ? "" : "whole ", key.min(),
                     key.max());
}

absl::Status SetValue(Message& message, const Field& field, const YamlNode& value) {
  if (IsTable(field)) return SetTable(message, field, value);
  return TrySet(message, field, value) ? absl::OkStatus() : Misfit(field, DescribeNode(value));
}

absl::Status SetValue(Message& message, const Field& field, std::string_view yaml) {
  AGON_ASSIGN_OR_RETURN(const auto value, ParseYaml(yaml, field.name()));
  return SetValue(message, field, *value);
}

std::string ValueToYaml(const Message& message, const Field& field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (IsTable(field)) return TableToYaml(message, field);
  if (field.is_repeated()) {
    std::vector<std::string> items(reflection.FieldSize(message, &field));
    for (int i = 0; i < std::ssize(items); ++i) {
      items[i] = TextToYaml(reflection.GetRepeatedString(message, &field, i));
    }
    return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
  }
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      return TextToYaml(reflection.GetString(message, &field));
    case Field::CPPTYPE_BOOL:
      return reflection.GetBool(message, &field) ? "true" : "false";
    case Field::CPPTYPE_INT32:
      return absl::StrCat(reflection.GetInt32(message, &field));
    case Field::CPPTYPE_INT64:
      return absl::StrCat(reflection.GetInt64(message, &field));
    default:
      return NumberToYaml(reflection.GetDouble(message, &field));
  }
}

}  // namespace agon

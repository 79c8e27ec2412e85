#include "config/render.h"

#include <map>
#include <memory>
#include <set>

#include "absl/strings/str_cat.h"
#include "config/schema.h"

namespace agon {
namespace {

const Message& Section(const Message& message, const Field& field) {
  return message.GetReflection()->GetMessage(message, &field);
}

void AppendYaml(const Message& message, const std::string& indent, std::string& yaml) {
  for (const Field* field : FieldsOf(*message.GetDescriptor())) {
    if (!HasValue(message, *field)) continue;
    absl::StrAppend(&yaml, indent, field->name(), ":");
    if (IsSection(*field)) {
      yaml += '\n';
      AppendYaml(Section(message, *field), indent + "  ", yaml);
    } else {
      absl::StrAppend(&yaml, " ", ValueToYaml(message, *field), "\n");
    }
  }
}

void AppendChanges(const Message& before, const Message& after, const std::string& section,
                   bool fixed_section, std::vector<KeyChange>& changes) {
  const auto value = [](const Message& message, const Field& field) {
    if (HasValue(message, field)) return ValueToYaml(message, field);
    const std::unique_ptr<Message> defaults(message.New());
    SetDefaults(*defaults);
    return HasValue(*defaults, field) ? ValueToYaml(*defaults, field) : "null";
  };
  for (const Field* field : FieldsOf(*before.GetDescriptor())) {
    const std::string key = JoinKey(section, field->name());
    const bool fixed = fixed_section || KeyOf(*field).fixed();
    if (IsSection(*field)) {
      AppendChanges(Section(before, *field), Section(after, *field), key, fixed, changes);
    } else if (value(before, *field) != value(after, *field)) {
      changes.push_back({key, value(after, *field), fixed});
    }
  }
}

std::string DescribeDefault(const v1::Key& key) {
  if (key.has_preset()) return absl::StrCat("`", key.preset(), "`");
  return key.required() ? "required" : "none";
}

void AppendReference(const google::protobuf::Descriptor& type, const std::string& section,
                     bool fixed_section, std::string& page) {
  page += "| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Field* field : FieldsOf(type)) {
    if (IsSection(*field)) continue;
    const v1::Key& key = KeyOf(*field);
    absl::StrAppend(&page, "| `", field->name(), "` | ", DescribeDefault(key), " | ",
                    DescribeValues(*field), " | ", key.help(),
                    fixed_section || key.fixed() ? " Fixed." : "", " |\n");
  }
  for (const Field* field : FieldsOf(type)) {
    if (!IsSection(*field)) continue;
    const std::string name = JoinKey(section, field->name());
    absl::StrAppend(&page, "\n### `", name, "`\n\n", KeyOf(*field).help(), "\n\n");
    AppendReference(*field->message_type(), name, fixed_section || KeyOf(*field).fixed(), page);
  }
}

}  // namespace

std::string ConfigToYaml(const v1::Config& config) {
  std::string yaml;
  AppendYaml(config, "", yaml);
  return yaml;
}

std::vector<KeyChange> ChangedKeys(const v1::Config& before, const v1::Config& after) {
  std::vector<KeyChange> changes;
  AppendChanges(before, after, "", false, changes);
  return changes;
}

std::vector<Json> DifferingKeys(std::span<const v1::Config> configs) {
  // Each method's first config, and for each key one that differs from that. Any other differs from
  // one of the two in that key.
  std::map<int, std::vector<const v1::Config*>> witnesses;
  std::set<std::pair<int, std::string>> keys;
  for (const v1::Config& config : configs) {
    std::vector<const v1::Config*>& own = witnesses[config.method_case()];
    bool needed = own.empty();
    for (const KeyChange& change : ChangedKeys(needed ? config : *own[0], config)) {
      needed = keys.emplace(config.method_case(), change.key).second || needed;
    }
    if (needed) own.push_back(&config);
  }
  std::vector<Json> settings;
  for (const v1::Config& config : configs) {
    Json& values = settings.emplace_back(Json::object());
    for (const v1::Config* witness : witnesses[config.method_case()]) {
      for (const KeyChange& change : ChangedKeys(*witness, config)) {
        // Numbers and truth values are the same in YAML and JSON.
        const Json value = Json::parse(change.value, nullptr, /*allow_exceptions=*/false);
        values[change.key] = value.is_discarded() ? Json(change.value) : value;
      }
    }
  }
  return settings;
}

std::string ConfigReference() {
  std::string page;
  AppendReference(*v1::Config::descriptor(), "", false, page);
  return page;
}

}  // namespace agon

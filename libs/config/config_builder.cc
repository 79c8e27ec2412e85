#include "config/config_builder.h"

#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace agon {
namespace {

bool IsPath(const v1::Key& key, std::string_view text) {
  return key.path() || std::ranges::any_of(key.path_endings(), [&](const std::string& ending) {
           return absl::EndsWithIgnoreCase(text, ending);
         });
}

using Kind = YamlNode::Kind;

constexpr size_t kMaxFaults = 50;

const google::protobuf::OneofDescriptor& MethodChoice() {
  return *v1::Config::descriptor()->FindOneofByName("method");
}

}  // namespace

void ConfigBuilder::ReadFile(const Path& path) {
  const absl::StatusOr<std::string> bytes = agon::ReadFile(path, kMaxYamlBytes);
  if (bytes.ok()) {
    folder_ = path.parent_path();
    ReadText(*bytes, path.string());
    folder_.clear();
  } else {
    faults_.emplace_back(bytes.status().message());
    unreadable_ = true;
  }
}

void ConfigBuilder::ReadText(std::string_view bytes, const std::string& source) {
  places_[""] = source;
  overriding_ = false;
  const absl::StatusOr<std::string> text = Annotate(DecodeText(bytes), source);
  const auto root = text.ok() ? ParseYaml(*text, source) : text.status();
  if (!root.ok()) {
    faults_.emplace_back(root.status().message());
    unreadable_ = true;
    return;
  }
  ReadSection(**root, config_, "",
              [&](const YamlNode& node) { return absl::StrCat(source, ":", node.line); });
}

void ConfigBuilder::Override(std::string_view assignment, const std::string& source) {
  overriding_ = true;
  const std::string place = source.empty() ? "--set " + Quote(assignment) : source;
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals + 1 == assignment.size()) {
    faults_.push_back(place + ": write KEY=VALUE");
    return;
  }
  const auto value = ParseYaml(assignment.substr(equals + 1), place);
  if (!value.ok()) {
    faults_.emplace_back(value.status().message());
    return;
  }
  const std::vector<std::string_view> names =
      absl::StrSplit(absl::StripAsciiWhitespace(assignment.substr(0, equals)), '.');
  Message* message = &config_;
  std::string key;
  for (const std::string_view& name : names) {
    const Field* field = FindField(*message, name, key, place);
    if (field == nullptr) return;
    key = JoinKey(key, name);
    const bool clears = &name == &names.back() && (*value)->kind == Kind::kNull;
    if (!clears && RefuseRival(*message, *field, place)) return;

    if (&name == &names.back()) {
      places_[key] = place;
      if (clears) {
        message->GetReflection()->ClearField(message, field);
      } else {
        ReadKey(**value, *message, *field, key,
                [&](const YamlNode&) { return std::string(place); });
      }
    } else if (IsSection(*field)) {
      message = message->GetReflection()->MutableMessage(message, field);
    } else {
      faults_.push_back(absl::StrCat(place, ": ", key, " is a value, not a section"));
      return;
    }
  }
}

absl::StatusOr<v1::Config> ConfigBuilder::Finish(const ConfigValidator& validator) && {
  if (!unreadable_) {
    Resolve(config_, "");
    if (config_.method_case() == v1::Config::METHOD_NOT_SET) {
      std::vector<std::string_view> names(MethodChoice().field_count());
      for (int i = 0; i < std::ssize(names); ++i) names[i] = MethodChoice().field(i)->name();
      Fault("", "needs a method's section, one of: " + absl::StrJoin(names, ", "));
    } else if (!incomplete_) {
      for (const ConfigFault& fault : validator(config_)) Fault(fault.key, fault.message);
    }
  }
  AGON_RETURN_IF_ERROR(Verdict());
  return std::move(config_);
}

absl::StatusOr<v1::Config> ConfigBuilder::Written() const {
  AGON_RETURN_IF_ERROR(Verdict());
  return config_;
}

absl::Status ConfigBuilder::Verdict() const {
  if (faults_.empty()) return absl::OkStatus();
  const size_t shown = std::min(faults_.size(), kMaxFaults);
  std::string lines = absl::StrJoin(std::span(faults_).first(shown), "\n");
  if (shown < faults_.size()) absl::StrAppend(&lines, "\nand ", faults_.size() - shown, " more");
  return absl::InvalidArgumentError(lines);
}

void ConfigBuilder::ReadSection(const YamlNode& node, Message& message, const std::string& section,
                                const Locator& locate) {
  if (node.kind == Kind::kNull) return;
  if (node.kind != Kind::kMap) {
    Fault(section, "must be a section of \"key: value\" lines");
    return;
  }
  std::set<const Field*> seen;
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const YamlNode& name = *node.children[i];
    const Field* field = FindField(message, name.text, section, locate(name));
    if (field == nullptr) continue;
    const std::string key = JoinKey(section, name.text);
    if (!seen.insert(field).second) {
      faults_.push_back(
          absl::StrCat(locate(name), ": ", key, " is repeated; it is first set at ", places_[key]));
      continue;
    }
    if (RefuseRival(message, *field, locate(name))) continue;
    places_[key] = locate(name);
    ReadKey(*node.children[i + 1], message, *field, key, locate);
  }
}

void ConfigBuilder::ReadKey(const YamlNode& value, Message& message, const Field& field,
                            const std::string& key, const Locator& locate) {
  if (overriding_) overridden_.insert(key);
  if (IsSection(field)) {
    ReadSection(value, *message.GetReflection()->MutableMessage(&message, &field), key, locate);
  } else if (const absl::Status status = SetValue(message, field, value); !status.ok()) {
    Fault(key, status.message());
    // The method would find false faults in a table or list that is left empty.
    incomplete_ = incomplete_ || field.is_repeated();
  } else if (KeyOf(field).path() && value.text.empty()) {
    Fault(key, "must be a path, not empty");
  } else if (IsPath(KeyOf(field), value.text)) {
    std::error_code error;
    const Path whole = std::filesystem::absolute(folder_ / value.text, error);
    const Path resolved = std::filesystem::weakly_canonical(whole, error);
    message.GetReflection()->SetString(&message, &field,
                                       ToUtf8((error ? whole : resolved).native()));
  }
}

const Field* ConfigBuilder::FindField(const Message& message, std::string_view name,
                                      const std::string& section, const std::string& place) {
  if (const Field* field = message.GetDescriptor()->FindFieldByName(name)) return field;
  std::vector<std::string> names;
  for (const Field* field : FieldsOf(*message.GetDescriptor())) names.emplace_back(field->name());
  const std::string advice = absl::StrContains(name, '.')
                                 ? "; in a file, nest each part under the one before"
                                 : DidYouMean(name, names, "keys");
  faults_.push_back(absl::StrCat(place, ": unknown key ", Quote(name),
                                 section.empty() ? "" : " in ", section, advice));
  return nullptr;
}

// Setting one member of a oneof would silently clear another.
bool ConfigBuilder::RefuseRival(const Message& message, const Field& field,
                                const std::string& place) {
  const auto* choice = field.real_containing_oneof();
  const Field* rival = choice == nullptr
                           ? nullptr
                           : message.GetReflection()->GetOneofFieldDescriptor(message, choice);
  if (rival == nullptr || rival == &field) return false;
  faults_.push_back(absl::StrCat(place, ": ", field.name(), " cannot go with ", rival->name(),
                                 "; a config has one ", choice->name()));
  return true;
}

// `field` is a section that only one choice uses. Under another choice, its keys would be dropped.
// If --set has made the choice, the file's keys were meant for another, and go back to their
// defaults.
void ConfigBuilder::RefuseIdleSection(Message& parent, const Field& field,
                                      const std::string& section) {
  const std::pair<std::string, std::string> condition = absl::StrSplit(KeyOf(field).only_if(), '=');
  const std::string choice_key = JoinKey(section, condition.first);
  const std::string chosen =
      ValueToYaml(parent, *parent.GetDescriptor()->FindFieldByName(condition.first));
  if (chosen == condition.second) return;
  Message& idle = *parent.GetReflection()->MutableMessage(&parent, &field);
  for (const Field* inner : FieldsOf(*idle.GetDescriptor())) {
    const std::string key = JoinKey(JoinKey(section, field.name()), inner->name());
    if (!places_.contains(key) || IsDefault(idle, *inner)) continue;
    if (overridden_.contains(choice_key) && !overridden_.contains(key)) {
      idle.GetReflection()->ClearField(&idle, inner);
    } else {
      Fault(key, absl::StrCat("has no effect, since ", choice_key, " is ", chosen,
                              "; remove it, or make the choice with --set"));
    }
  }
  Resolve(idle, JoinKey(section, field.name()));
}

// Values that came as a message, not as text, get their first check here.
void ConfigBuilder::Resolve(Message& message, const std::string& section) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (!reflection.GetUnknownFields(message).empty()) {
    Fault(section, "has keys that this build does not know; upgrade Agon");
  }
  for (const Field* field : FieldsOf(*message.GetDescriptor())) {
    const std::string key = JoinKey(section, field->name());
    const bool given = HasValue(message, *field);
    if (IsSection(*field)) {
      if (given || field->real_containing_oneof() == nullptr) {
        Resolve(*reflection.MutableMessage(&message, field), key);
      }
      if (!KeyOf(*field).only_if().empty()) RefuseIdleSection(message, *field, section);
    } else if (given || KeyOf(*field).has_preset()) {
      const absl::Status status =
          SetValue(message, *field, given ? ValueToYaml(message, *field) : KeyOf(*field).preset());
      if (!status.ok()) {
        Fault(key, status.message());
        incomplete_ = true;
      }
    } else if (KeyOf(*field).required()) {
      Fault(key, "is required");
      incomplete_ = true;
    }
  }
}

// A key that was never written takes the place of the nearest section that was.
void ConfigBuilder::Fault(const std::string& key, std::string_view message) {
  std::string written = key;
  while (!written.empty() && !places_.contains(written)) {
    const size_t dot = written.rfind('.');
    written.resize(dot == std::string::npos ? 0 : dot);
  }
  const std::string& place = places_[written];
  faults_.push_back(absl::StrCat(place, place.empty() ? "" : ": ", key.empty() ? "the config" : key,
                                 " ", message));
}

std::string GameName(const v1::Config& config) {
  const Field* method = v1::Config::descriptor()->FindFieldByName(MethodName(config));
  const Field* game = method == nullptr ? nullptr : method->message_type()->FindFieldByName("game");
  if (game == nullptr) return "";
  const Message& section = v1::Config::GetReflection()->GetMessage(config, method);
  return section.GetReflection()->GetString(section, game);
}

std::string MethodName(const v1::Config& config) {
  const Field* field =
      v1::Config::GetReflection()->GetOneofFieldDescriptor(config, &MethodChoice());
  return field == nullptr ? "" : std::string(field->name());
}

}  // namespace agon

#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "agon/v1/config.pb.h"
#include "base/files.h"
#include "config/schema.h"

namespace agon {

struct ConfigFault {
  std::string key;      // Dotted.
  std::string message;  // Follows the key: "must be even".

  bool operator==(const ConfigFault&) const = default;
};

// Finds the faults that the schema cannot express, in a config whose defaults are filled in.
using ConfigValidator = std::function<std::vector<ConfigFault>(const v1::Config&)>;

// Gathers a config from a file and overrides. It notes each fault, with its place, and goes on, so
// that Finish can report them all.
class ConfigBuilder {
 public:
  explicit ConfigBuilder(v1::Config base = {}) : config_(std::move(base)) {}

  // YAML or JSON, in any encoding that DecodeText reads.
  void ReadFile(const Path& path);
  void ReadText(std::string_view bytes, const std::string& source);

  // "dotted.key=YAML value". A null value restores the default. Faults name `source`, or else
  // --set.
  void Override(std::string_view assignment, const std::string& source = "");

  // The config with its defaults, or InvalidArgument with one line a fault.
  absl::StatusOr<v1::Config> Finish(const ConfigValidator& validator) &&;

  // Only the keys that were given, or the faults that reading them has found.
  absl::StatusOr<v1::Config> Written() const;

  // The keys so far, for defaults that the schema cannot express.
  v1::Config& draft() { return config_; }

 private:
  // Says where a node is.
  using Locator = std::function<std::string(const YamlNode&)>;

  void ReadSection(const YamlNode& node, Message& message, const std::string& section,
                   const Locator& locate);
  void ReadKey(const YamlNode& value, Message& message, const Field& field, const std::string& key,
               const Locator& locate);
  const Field* FindField(const Message& message, std::string_view name, const std::string& section,
                         const std::string& place);
  bool RefuseRival(const Message& message, const Field& field, const std::string& place);
  void RefuseIdleSection(Message& parent, const Field& field, const std::string& section);
  void Resolve(Message& message, const std::string& section);
  void Fault(const std::string& key, std::string_view message);

  absl::Status Verdict() const;

  v1::Config config_;
  Path folder_;  // Where the relative paths being read start; empty for the working directory.
  std::map<std::string, std::string> places_;  // By key; the whole config's is under "".
  std::set<std::string> overridden_;           // The keys that Override has set.
  bool overriding_ = false;
  std::vector<std::string> faults_;
  bool unreadable_ = false;
  bool incomplete_ = false;
};

// The name of the config's method section.
std::string MethodName(const v1::Config& config);

// That section's `game`. Empty if it has no such key.
std::string GameName(const v1::Config& config);

}  // namespace agon

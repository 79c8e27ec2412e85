#pragma once

#include <string>
#include <vector>

#include "agon/v1/config.pb.h"

namespace agon {

// YAML that reads back as the same config.
std::string ConfigToYaml(const v1::Config& config);

struct KeyChange {
  std::string key;    // Dotted.
  std::string value;  // The later one, as YAML.
  bool fixed = false;
};

// The keys whose values differ. One that is not set counts as having its default.
std::vector<KeyChange> ChangedKeys(const v1::Config& before, const v1::Config& after);

// Markdown tables of every key.
std::string ConfigReference();

}  // namespace agon

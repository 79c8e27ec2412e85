#pragma once

#include <span>
#include <string>
#include <vector>

#include "agon/v1/config.pb.h"
#include "base/json.h"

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

// For each config, its value of every key in which those of its method do not all agree.
std::vector<Json> DifferingKeys(std::span<const v1::Config> configs);

// Markdown tables of every key.
std::string ConfigReference();

}  // namespace agon

#pragma once

#include <string>
#include <vector>

#include "agon/v1/config.pb.h"

namespace agon {

// YAML that reads back as the same config.
std::string ConfigToYaml(const v1::Config& config);

// The fixed keys whose values differ.
std::vector<std::string> ChangedFixedKeys(const v1::Config& before, const v1::Config& after);

// Markdown tables of every key.
std::string ConfigReference();

}  // namespace agon

#pragma once

#include <string>
#include <vector>

#include "methods/methods.h"
#include "tests/support/programs.h"

namespace agon {

inline absl::StatusOr<v1::Config> ParseConfig(std::string_view text, const Words& overrides = {}) {
  ConfigBuilder builder;
  builder.ReadText(text, "mine.yaml");
  for (const std::string& assignment : overrides) builder.Override(assignment);
  return AllMethods().Resolve(std::move(builder));
}

// A shipped config, such as "smoke/connect_four".
inline v1::Config ShippedConfig(const std::string& name, const Words& overrides = {}) {
  ConfigBuilder builder;
  builder.ReadFile(SourcePath("configs/" + name + ".yaml"));
  for (const std::string& assignment : overrides) builder.Override(assignment);
  return AllMethods().Resolve(std::move(builder)).value();
}

}  // namespace agon

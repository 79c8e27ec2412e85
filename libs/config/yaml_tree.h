#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace agon {

inline constexpr size_t kMaxYamlBytes = 1 << 20;
inline constexpr int kMaxYamlDepth = 32;
// Counted as if every alias were written out.
inline constexpr int64_t kMaxYamlNodes = 100'000;

// A YAML node that, unlike yaml-cpp's, is known to be small and keeps repeated keys.
struct YamlNode {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  int line = 1;
  std::string text;
  // A map's keys and values alternate. Aliases share nodes.
  std::vector<std::shared_ptr<const YamlNode>> children;
};

// Parses one document of YAML or JSON. Errors start with "`source`:LINE: ".
absl::StatusOr<std::shared_ptr<const YamlNode>> ParseYaml(std::string_view text,
                                                          std::string_view source);

}  // namespace agon

#pragma once

#include <string>

#include "nlohmann/json.hpp"

namespace agon {

// Keeps keys in the order in which they were set, for output that people read.
using Json = nlohmann::ordered_json;

// Never throws: bytes that are not UTF-8 are replaced. With no `indent`, the result is one line.
inline std::string Dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace agon

#pragma once

#include <string_view>

namespace agon {

// auto, cpu, cuda or cuda:N.
bool IsDeviceName(std::string_view name);

// Whether `device`, which is cpu or cuda:N, is one that the name `wanted` allows.
bool DeviceMatches(std::string_view wanted, std::string_view device);

}  // namespace agon

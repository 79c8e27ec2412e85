#include "devices/device_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace agon {

bool IsDeviceName(std::string_view name) {
  if (name == "auto" || name == "cpu" || name == "cuda") return true;
  return absl::ConsumePrefix(&name, "cuda:") && !name.empty() &&
         std::ranges::all_of(name, absl::ascii_isdigit);
}

bool DeviceMatches(std::string_view wanted, std::string_view device) {
  return wanted == "auto" || wanted == device || (wanted == "cuda" && device.starts_with("cuda:"));
}

}  // namespace agon

// libcuda.so.1 for tests: an old driver that lists FAKE_GPUS cards, and can run nothing on them.
// With FAKE_GPUS=broken it fails to start, as one does whose kernel module is of another version.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

constexpr int kCuda12 = 12040;
constexpr int kErrorDriverMismatch = 803;

std::string Setting() {
  const char* setting = std::getenv("FAKE_GPUS");
  return setting != nullptr ? setting : "1";
}

// Writes a call's result, and returns success.
template <typename T>
int Give(T* result, T value) {
  *result = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): NVIDIA's names.
extern "C" {

int cuInit(unsigned /*flags*/) { return Setting() == "broken" ? kErrorDriverMismatch : 0; }
int cuGetErrorString(int /*error*/, const char** text) { return Give(text, "driver mismatch"); }
int cuDriverGetVersion(int* version) { return Give(version, kCuda12); }
int cuDeviceGetCount(int* count) { return Give(count, std::stoi(Setting())); }
int cuDeviceGet(int* handle, int index) { return Give(handle, index); }
int cuDeviceGetAttribute(int* value, int /*attribute*/, int /*handle*/) { return Give(value, 3); }
int cuDeviceTotalMem_v2(size_t* bytes, int /*handle*/) { return Give(bytes, size_t{2} << 30); }
int cuDeviceGetUuid(char* uuid, int handle) { return Give(uuid, static_cast<char>(handle)); }

int cuDeviceGetName(char* name, int /*length*/, int /*handle*/) {
  std::ranges::copy(std::string_view("Old Card"), name);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

#include "devices/nvidia_driver.h"

#include <dlfcn.h>

#include <array>

#include "absl/strings/escaping.h"
#include "base/status.h"

namespace agon {
namespace {

// From the CUDA driver API. Its library comes with the driver, so it cannot be linked.
constexpr int kErrorStubLibrary = 34;
constexpr int kErrorNoDevice = 100;
constexpr int kAttributeCapabilityMajor = 75;
constexpr int kAttributeCapabilityMinor = 76;

class DriverApi {
 public:
  explicit DriverApi(void* library) : library_(library) {}

  template <typename... Arguments>
  absl::Status Call(const char* name, Arguments... arguments) const {
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
    if (function == nullptr) {
      return absl::FailedPreconditionError(absl::StrCat("NVIDIA's driver has no ", name));
    }
    const int error = function(arguments...);
    if (error == 0) return absl::OkStatus();
    if (error == kErrorNoDevice || error == kErrorStubLibrary) {
      return absl::NotFoundError("NVIDIA's driver shows no GPU");
    }
    return absl::FailedPreconditionError(
        absl::StrCat("NVIDIA's driver fails in ", name, ": ", Describe(error)));
  }

 private:
  std::string Describe(int error) const {
    auto* const function =
        reinterpret_cast<int (*)(int, const char**)>(dlsym(library_, "cuGetErrorString"));
    const char* text = nullptr;
    if (function != nullptr) function(error, &text);
    return text != nullptr ? text : absl::StrCat("error ", error);
  }

  void* library_;
};

absl::StatusOr<GpuInfo> QueryGpu(const DriverApi& api, int index) {
  int handle = 0;
  std::array<char, 256> name{};
  std::array<char, 16> uuid{};
  int major = 0;
  int minor = 0;
  size_t memory = 0;
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGet", &handle, index));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGetName", name.data(), int{name.size() - 1}, handle));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGetUuid", uuid.data(), handle));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGetAttribute", &major, kAttributeCapabilityMajor, handle));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGetAttribute", &minor, kAttributeCapabilityMinor, handle));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceTotalMem_v2", &memory, handle));
  return GpuInfo{.device = absl::StrCat("cuda:", index),
                 .name = name.data(),
                 .uuid = absl::BytesToHexString({uuid.data(), uuid.size()}),
                 .compute_capability = absl::StrCat(major, ".", minor),
                 .memory_bytes = static_cast<int64_t>(memory)};
}

}  // namespace

absl::StatusOr<NvidiaDriver> QueryNvidiaDriver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return absl::NotFoundError("no NVIDIA driver is installed");
  const DriverApi api(library);
  int version = 0;
  int count = 0;
  AGON_RETURN_IF_ERROR(api.Call("cuInit", 0U));
  AGON_RETURN_IF_ERROR(api.Call("cuDriverGetVersion", &version));
  AGON_RETURN_IF_ERROR(api.Call("cuDeviceGetCount", &count));
  if (count == 0) return absl::NotFoundError("NVIDIA's driver shows no GPU");
  NvidiaDriver driver{.cuda_version = absl::StrCat(version / 1000, ".", version % 1000 / 10)};
  for (int index = 0; index < count; ++index) {
    AGON_ASSIGN_OR_RETURN(driver.gpus.emplace_back(), QueryGpu(api, index));
  }
  return driver;
}

}  // namespace agon

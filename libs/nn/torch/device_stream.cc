#include "nn/torch/device_stream.h"

#include <dlfcn.h>

#include <stdexcept>

#include "base/installation.h"

namespace agon {
namespace {

class ImmediateStream final : public DeviceStream {
 public:
  std::optional<c10::Stream> torch_stream() const override { return std::nullopt; }
  void Mark() override {}
  void WaitForMark() override {}
  Work Repeatable(Work work) override { return work; }
};

void* OpenCudaModule() {
  void* module = dlopen((InstallPrefix() / "lib/libagon_cuda.so").c_str(), RTLD_NOW);
  if (module != nullptr) return module;
  const std::string cause = dlerror();
  throw std::runtime_error(cause.starts_with("libtorch_cuda") || cause.starts_with("libc10_cuda")
                               ? "the LibTorch in use was built or installed without CUDA"
                               : "PyTorch's CUDA libraries cannot be loaded: " + cause);
}

void* CudaModule() {
  static void* const kModule = OpenCudaModule();
  return kModule;
}

}  // namespace

void LoadCuda() { CudaModule(); }

std::unique_ptr<DeviceStream> MakeDeviceStream(c10::Device device) {
  if (!device.is_cuda()) return std::make_unique<ImmediateStream>();
  auto* const make =
      reinterpret_cast<decltype(&AgonNewCudaStream)>(dlsym(CudaModule(), "AgonNewCudaStream"));
  return std::unique_ptr<DeviceStream>(make(device.index()));
}

}  // namespace agon

#pragma once

// For files in nn/torch and learn only: other code stays clear of LibTorch's headers.

#include <functional>
#include <memory>
#include <optional>

#include "c10/core/Stream.h"

namespace agon {

// A line of work on a device, which no other object shares. A GPU does the work later, in the order
// in which it was queued; the CPU does it at once. One thread uses a stream. Failures are thrown.
class DeviceStream {
 public:
  using Work = std::function<void()>;

  // Waits for the work that has been queued.
  virtual ~DeviceStream() = default;

  // What a c10::OptionalStreamGuard takes, to send LibTorch's operations here.
  virtual std::optional<c10::Stream> torch_stream() const = 0;

  // Marks the work queued so far, and sleeps until the last mark is reached, if there is one.
  virtual void Mark() = 0;
  virtual void WaitForMark() = 0;

  // Returns a function that does `work`, to be called while this stream is current. On a GPU its
  // second call records a CUDA graph, and from then on all of the kernels cost one launch. So
  // `work` must always do the same operations on the same tensors, and never wait for the device.
  // The function must not outlive the stream.
  virtual Work Repeatable(Work work) = 0;
};

std::unique_ptr<DeviceStream> MakeDeviceStream(c10::Device device);

// Loads libagon_cuda.so and with it LibTorch's CUDA half, or throws why it cannot. It must come
// before a process's first use of LibTorch, which asks only once whether that half is there.
void LoadCuda();

// What libagon_cuda.so exports. The caller owns the result.
extern "C" DeviceStream* AgonNewCudaStream(c10::DeviceIndex device);

}  // namespace agon

// libagon_cuda.so: DeviceStream on a GPU.

#include <map>
#include <mutex>
#include <vector>

#include "ATen/Context.h"
#include "ATen/cuda/CUDAGraph.h"
#include "c10/cuda/CUDACachingAllocator.h"
#include "c10/cuda/CUDAFunctions.h"
#include "nn/torch/device_stream.h"

namespace agon {
namespace {

// Held to warm up, record or free a graph. LibTorch's list of graphs has no lock of its own, and
// CUDA abandons a recording if any thread waits for the whole device, as freeing memory does.
std::mutex graph_mutex;

// LibTorch hands out its own 32 streams in turn, and a graph would record the work of every thread
// that shared one. So each thread makes its own. It also reuses them, since LibTorch keeps a
// workspace for every pair of a thread and a stream that it has seen.
thread_local std::map<c10::DeviceIndex, std::vector<c10::cuda::CUDAStream>> idle_streams;

c10::cuda::CUDAStream TakeStream(c10::DeviceIndex device) {
  std::vector<c10::cuda::CUDAStream>& idle = idle_streams[device];
  if (idle.empty()) {
    cudaStream_t created = nullptr;
    C10_CUDA_CHECK(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
    return c10::cuda::getStreamFromExternal(created, device);
  }
  const c10::cuda::CUDAStream stream = idle.back();
  idle.pop_back();
  return stream;
}

class RecordedWork {
 public:
  RecordedWork(c10::cuda::CUDAStream stream, DeviceStream::Work work)
      : stream_(stream), work_(std::move(work)) {}

  // A graph's memory is a pool of its own, which LibTorch would keep until the card was full.
  ~RecordedWork() {
    if (!graph_) return;
    cudaStreamSynchronize(stream_);
    const std::scoped_lock lock(graph_mutex);
    graph_ = nullptr;
    try {
      c10::cuda::CUDACachingAllocator::emptyCache();
    } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): the device's next use fails too.
    }
  }

  void Run() {
    if (!warm_) {
      // cuDNN chooses its kernels now, which it cannot do during a recording.
      const std::scoped_lock lock(graph_mutex);
      work_();
      warm_ = true;
      return;
    }
    if (!graph_) Record();
    graph_->replay();
  }

 private:
  void Record() {
    const std::scoped_lock lock(graph_mutex);
    auto graph = std::make_unique<at::cuda::CUDAGraph>();
    graph->capture_begin(/*pool=*/{}, cudaStreamCaptureModeThreadLocal);
    try {
      work_();
    } catch (...) {
      graph->capture_end();  // Or the stream would go on recording.
      throw;
    }
    graph->capture_end();
    graph_ = std::move(graph);
  }

  c10::cuda::CUDAStream stream_;
  DeviceStream::Work work_;
  bool warm_ = false;
  std::unique_ptr<at::cuda::CUDAGraph> graph_;
};

class CudaStream final : public DeviceStream {
 public:
  explicit CudaStream(c10::cuda::CUDAStream stream) : stream_(stream) {
    // By default CUDA would wait by spinning, on a core that another search could use.
    C10_CUDA_CHECK(
        cudaEventCreateWithFlags(&mark_, cudaEventBlockingSync | cudaEventDisableTiming));
  }

  ~CudaStream() override {
    cudaStreamSynchronize(stream_);
    cudaEventDestroy(mark_);
    idle_streams[stream_.device_index()].push_back(stream_);
  }

  std::optional<c10::Stream> torch_stream() const override { return stream_.unwrap(); }
  void Mark() override { C10_CUDA_CHECK(cudaEventRecord(mark_, stream_)); }
  void WaitForMark() override { C10_CUDA_CHECK(cudaEventSynchronize(mark_)); }

  Work Repeatable(Work work) override {
    return std::bind_front(&RecordedWork::Run,
                           std::make_shared<RecordedWork>(stream_, std::move(work)));
  }

 private:
  c10::cuda::CUDAStream stream_;
  cudaEvent_t mark_ = nullptr;
};

}  // namespace

DeviceStream* AgonNewCudaStream(c10::DeviceIndex device) {
  at::globalContext().lazyInitDevice(c10::kCUDA);
  // The thread stays on this GPU. Going back to its default, the first, would take memory there.
  c10::cuda::set_device(device);
  return new CudaStream(TakeStream(c10::cuda::current_device()));
}

}  // namespace agon

#include "training/torch_network.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "ATen/ops/conv2d.h"
#include "ATen/ops/linear.h"
#include "c10/core/InferenceMode.h"
#include "c10/core/StreamGuard.h"
#include "c10/core/impl/VirtualGuardImpl.h"
#include "inference/folding.h"
#include "training/torch_tensors.h"

namespace agon {
namespace {

// cuDNN plans anew for each batch size, so batches are padded to a multiple of this.
constexpr size_t kBatchStep = 32;

// A thread keeps its stream, since LibTorch holds a workspace for every pair of the two.
std::optional<c10::Stream> StreamFor(at::Device device) {
  if (!device.is_cuda()) return std::nullopt;
  thread_local std::map<c10::DeviceIndex, std::optional<c10::Stream>> streams;
  std::optional<c10::Stream>& stream = streams[device.index()];
  if (!stream) stream = c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device);
  return stream;
}

}  // namespace

struct TorchNetwork::Impl {
  struct Stage {
    Layer layer;
    at::Tensor weights;
    at::Tensor bias;
  };

  std::shared_ptr<const Game> game;
  at::Device device;
  std::optional<c10::Stream> stream;
  std::vector<Stage> stages;
  std::vector<uint8_t> encodings;
};

TorchNetwork::TorchNetwork(const Checkpoint& checkpoint, const std::string& device)
    : impl_(std::make_unique<Impl>(checkpoint.game, at::Device(device),
                                   StreamFor(at::Device(device)))) {
  const c10::InferenceMode inference;
  const c10::OptionalStreamGuard stream(impl_->stream);
  const std::vector<Layer> layers = checkpoint.layers();
  for (const Layer& layer : layers) {
    FoldedLayer folded = FoldLayer(layer, checkpoint.weights);
    const at::ScalarType type = &layer == &layers.back() ? at::kFloat : at::kHalf;
    const std::vector<int64_t>& shape = checkpoint.weights.at(layer.weight_name()).shape;
    impl_->stages.push_back(
        {layer, ToTorch({shape, std::move(folded.weights)}, impl_->device).to(type),
         ToTorch({{layer.outputs}, std::move(folded.bias)}, impl_->device).to(type)});
  }
}

TorchNetwork::~TorchNetwork() = default;

void TorchNetwork::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  if (positions.empty()) return;
  const GameInfo& info = impl_->game->info();
  const size_t width = info.encoding_size();
  std::vector<uint8_t>& encodings = impl_->encodings;
  encodings.assign((positions.size() + kBatchStep - 1) / kBatchStep * kBatchStep * width, 0);
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i]->Encode(std::span(encodings).subspan(i * width, width));
  }

  const c10::InferenceMode inference;
  const c10::OptionalStreamGuard stream(impl_->stream);
  at::Tensor input = ToPlanes(info, encodings, impl_->device, at::kHalf);
  at::Tensor previous_input;
  for (const auto& [layer, weights, bias] : impl_->stages) {
    const at::Tensor output =
        layer.dense()
            ? at::linear(ToRows(input).to(weights.scalar_type()), weights, bias)
            : at::conv2d(input, weights, bias, /*stride=*/1, /*padding=*/layer.kernel / 2);
    if (layer.residual) output.add_(previous_input);
    // A ReLU that also keeps an overflow from becoming infinite.
    if (output.scalar_type() == at::kHalf)
      output.clamp_(0, static_cast<float>(std::numeric_limits<at::Half>::max()));
    previous_input = std::exchange(input, output);
  }
  input.select(1, -1).tanh_();
  std::copy_n(FromTorch(input).values.begin(), outputs.size(), outputs.begin());
}

}  // namespace agon

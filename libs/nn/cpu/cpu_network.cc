#include "nn/cpu/cpu_network.h"

#include <cmath>

#include "nn/rows/kernels.h"

namespace agon {

CpuNetwork::CpuNetwork(const BoardModel& checkpoint, Precision precision) : game_(checkpoint.game) {
  if (precision == Precision::kInt8) backend_ = MakeFusedBackend(checkpoint);
  if (!backend_) backend_ = MakeOneDnnBackend(checkpoint, precision, /*observer=*/nullptr);
}

void CpuNetwork::Evaluate(std::span<const State* const> positions, std::span<float> outputs) {
  const size_t width = game_->info().encoding_size();
  encodings_.resize(positions.size() * width);
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i]->Encode(std::span(encodings_).subspan(i * width, width));
  }
  Forward(encodings_, outputs);
}

void CpuNetwork::Forward(std::span<const uint8_t> encodings, std::span<float> outputs) {
  backend_->Run(encodings, outputs);
  const GameInfo& info = game_->info();
  const size_t width = EvaluationSize(info);
  for (size_t i = 0; i < encodings.size() / info.encoding_size(); ++i) {
    for (float& value : outputs.subspan(i * width, width).subspan(info.num_actions)) {
      value = std::tanh(value);
    }
  }
}

std::string Int8Kernels() {
  const rows::ByteKernels* kernels = rows::FindByteKernels();
  return kernels == nullptr ? "sse" : kernels->instructions;
}

}  // namespace agon

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "nn/board_model.h"
#include "search/evaluator.h"

namespace agon {

// A checkpoint's forward pass on oneDNN, on the calling thread alone. oneDNN's failures are thrown.
class CpuNetwork final : public Evaluator {
 public:
  // Sees each layer's output, a part of the batch at a time. For fp32 networks only.
  using Observer = std::function<void(LayerId layer, std::span<const float> activations)>;

  // kInt8 needs a checkpoint that has activation scales.
  CpuNetwork(const BoardModel& checkpoint, Precision precision);
  explicit CpuNetwork(const BoardModel& checkpoint)
      : CpuNetwork(checkpoint, checkpoint.precision()) {}
  ~CpuNetwork() override;

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override;

  // Evaluate for positions that are already encoded, one after another.
  void Forward(std::span<const uint8_t> encodings, std::span<float> outputs,
               const Observer& observer = nullptr);

 private:
  class Engine;

  std::shared_ptr<const Game> game_;
  std::unique_ptr<Engine> engine_;
  std::vector<uint8_t> encodings_;
};

// The instructions that oneDNN has chosen on this CPU, such as "avx512_core_vnni".
std::string Int8Kernels();

}  // namespace agon

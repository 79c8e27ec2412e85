#pragma once

#include <memory>
#include <span>
#include <string>

#include "nn/board_model.h"
#include "nn/cpu/backend.h"
#include "search/evaluator.h"

namespace agon {

// A checkpoint's forward pass, on the calling thread alone. Failures are thrown.
class CpuNetwork final : public Evaluator {
 public:
  // On the fastest back end. kInt8 needs a checkpoint that has activation scales.
  CpuNetwork(const BoardModel& checkpoint, Precision precision);
  explicit CpuNetwork(const BoardModel& checkpoint)
      : CpuNetwork(checkpoint, checkpoint.precision()) {}
  CpuNetwork(const BoardModel& checkpoint, std::unique_ptr<CpuBackend> backend)
      : game_(checkpoint.game), backend_(std::move(backend)) {}

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override;

  // Evaluate for positions that are already encoded, one after another.
  void Forward(std::span<const uint8_t> encodings, std::span<float> outputs);

 private:
  std::shared_ptr<const Game> game_;
  std::unique_ptr<CpuBackend> backend_;
  std::vector<uint8_t> encodings_;
};

// The instructions that int8 uses on this CPU, such as "avx512_vnni".
std::string Int8Kernels();

}  // namespace agon

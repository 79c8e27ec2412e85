#pragma once

#include "absl/status/statusor.h"
#include "nn/board_model.h"
#include "nn/positions.h"

namespace agon {

// How far int8 is from fp32, as means over positions.
struct QuantizationError {
  double policy_kl = 0;  // KL(fp32 || int8) over the legal actions.
  double value_error = 0;

  bool acceptable() const { return policy_kl <= 0.02 && value_error <= 0.03; }
};

// Sets the checkpoint's int8 scales from the first half of `positions`, and measures the error on
// the second. If that is not acceptable, the checkpoint is left without scales, to be served in
// fp32. Fails if the network's outputs are not finite.
absl::StatusOr<QuantizationError> Calibrate(const Positions& positions, BoardModel& checkpoint);

}  // namespace agon

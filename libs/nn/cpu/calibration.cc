#include "nn/cpu/calibration.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "math/simd.h"
#include "math/softmax.h"
#include "nn/cpu/cpu_network.h"

namespace agon {
namespace {

// The largest magnitude, or something not finite if any value is. Magnitudes are ordered as their
// bits are, and integers vectorise where floats that may be NaN do not.
float Largest(std::span<const float> values) {
  int32_t largest = 0;
  Vectorized([&](auto /*lanes*/) {
    int32_t so_far = 0;
    for (const float value : values)
      so_far = std::max(so_far, std::bit_cast<int32_t>(value) & INT32_MAX);
    largest = so_far;
  });
  return std::bit_cast<float>(largest);
}

std::vector<float> LegalPolicy(std::span<const float> logits, std::span<const float> mask) {
  std::vector<float> policy;
  for (size_t action = 0; action < mask.size(); ++action) {
    if (mask[action] != Positions::kIllegal) policy.push_back(logits[action]);
  }
  Softmax(policy);
  return policy;
}

double KlDivergence(const std::vector<float>& p, const std::vector<float>& q) {
  double total = 0;
  for (size_t i = 0; i < p.size(); ++i) {
    if (p[i] > 0) total += p[i] * std::log(p[i] / std::max<double>(q[i], 1e-30));
  }
  return total;
}

}  // namespace

absl::StatusOr<QuantizationError> Calibrate(const Positions& positions, BoardModel& checkpoint) {
  const GameInfo& info = checkpoint.game->info();
  const size_t width = EvaluationSize(info);
  const size_t actions = info.num_actions;
  const size_t half = positions.size() / 2;
  const auto fitted = std::span(positions.encodings).first(half * info.encoding_size());
  const auto held_out = std::span(positions.encodings).subspan(fitted.size(), fitted.size());

  std::vector<float> expected(half * width);
  std::vector<float> scales(checkpoint.graph.size() - 1, 1e-6F);
  bool finite = true;
  bool fitting = true;
  const auto observe = [&](LayerId layer, std::span<const float> activations) {
    if (!fitting) return;
    const float largest = Largest(activations);
    finite = finite && std::isfinite(largest);
    scales[layer - 1] = std::max(scales[layer - 1], largest);
  };
  CpuNetwork exact(checkpoint, MakeOneDnnBackend(checkpoint, Precision::kFp32, observe));
  exact.Forward(fitted, expected);
  fitting = false;
  if (!finite) return absl::InvalidArgumentError("the network's outputs are not finite");
  for (float& scale : scales) scale /= UINT8_MAX;
  checkpoint.activation_scales = std::move(scales);

  std::vector<float> actual(expected.size());
  exact.Forward(held_out, expected);
  CpuNetwork(checkpoint, Precision::kInt8).Forward(held_out, actual);
  QuantizationError error;
  for (size_t i = 0; i < half; ++i) {
    const auto mask = std::span(positions.policies).subspan((half + i) * actions, actions);
    const auto fp32 = std::span(expected).subspan(i * width, width);
    const auto int8 = std::span(actual).subspan(i * width, width);
    error.policy_kl += KlDivergence(LegalPolicy(fp32, mask), LegalPolicy(int8, mask));
    error.value_error += std::abs(fp32[actions] - int8[actions]);
  }
  error.policy_kl /= static_cast<double>(half);
  error.value_error /= static_cast<double>(half);
  if (!error.acceptable()) checkpoint.activation_scales.clear();
  return error;
}

}  // namespace agon

#include "math/softmax.h"

#include <algorithm>
#include <cmath>

namespace agon {

void Softmax(std::span<float> logits) {
  constexpr float kLimit = 1e30F;
  for (float& logit : logits) {
    logit = std::isnan(logit) ? -kLimit : std::clamp(logit, -kLimit, kLimit);
  }
  const float largest = *std::ranges::max_element(logits);
  float total = 0;
  for (float& logit : logits) {
    logit = std::exp(logit - largest);
    total += logit;
  }
  for (float& logit : logits) logit /= total;
}

}  // namespace agon

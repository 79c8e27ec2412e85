#pragma once

#include <span>

namespace agon {

// Turns logits into probabilities in place. The result is a distribution whatever the input:
// NaN counts as minus infinity, and infinities as very large numbers.
void Softmax(std::span<float> logits);

}  // namespace agon

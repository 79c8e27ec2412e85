#include "nn/small/small_network.h"

#include <cmath>
#include <numbers>

#include "tests/support/matchers.h"

namespace agon {
namespace {

// Two tanh layers, and a linear one.
std::shared_ptr<const SmallLayout> Chain(int inputs, int hidden, int outputs) {
  Graph graph({.channels = inputs}, MatrixOrder::kInputsFirst);
  const LayerOptions tanh = {.activation = Activation::kTanh, .initial_gain = std::numbers::sqrt2};
  const LayerId second =
      graph.Dense("second", graph.Dense("first", kInputLayer, hidden, tanh), hidden, tanh);
  graph.Output(kPolicyOutput, graph.Dense("last", second, outputs, {.initial_gain = 0.01}));
  return SmallLayout::Of(std::move(graph));
}

TEST(SmallNetwork, StartsOrthogonal) {
  const SmallNetwork network = SmallNetwork::Untrained(Chain(3, 5, 2), 1);
  const auto dot = [&](int64_t a, int64_t b, int64_t stride) {
    double sum = 0;
    for (int i = 0; i < 5; ++i) {
      sum += network.weights[a + i * stride] * network.weights[b + i * stride];
    }
    return sum;
  };
  const int64_t last = network.layout->AffinesOf(3)[0].offset;
  EXPECT_NEAR(dot(0, 0, 1), 2, 1e-6);
  EXPECT_NEAR(dot(0, 10, 1), 0, 1e-6);
  EXPECT_NEAR(dot(last, last, 2), 1e-4, 1e-9);
  EXPECT_NEAR(dot(last, last + 1, 2), 0, 1e-9);
}

TEST(SmallNetwork, ItsTanhIsAccurateEverywhere) {
  const SmallNetwork chain{Chain(1, 1, 1), {1, 0, 1, 0, 1, 0}};
  for (int i = -3000; i <= 3000; ++i) {
    const float x =
        std::abs(i) < 3000 ? static_cast<float>(i) / 200 : static_cast<float>(i) * 1e30F;
    const std::array features = {Feature{0, x}};
    float y = 0;
    chain.Forward({.features = features}, {}, {&y, 1});
    ASSERT_NEAR(y, std::tanh(std::tanh(x)), 1e-6) << x;
  }
}

}  // namespace
}  // namespace agon

#include "math/dense.h"

#include "absl/cleanup/cleanup.h"
#include "math/simd.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

std::vector<float> Noise(int count, Rng& rng) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(rng.Normal());
  return values;
}

double Entry(const Product& p, int row, int column) {
  double sum = p.bias != nullptr ? p.bias[column] : 0;
  for (int k = 0; k < p.depth; ++k) {
    sum += p.left[p.left_transposed ? k * p.rows + row : row * p.depth + k] *
           p.right[k * p.columns + column];
  }
  return sum;
}

TEST(Dense, ProductsAndTransposesOfRandomSizesAreRightAtEveryVectorWidth) {
  const absl::Cleanup restore = [] { LimitVectorLanes(16); };
  Rng rng(1);
  const auto size = [&](int most) { return 1 + static_cast<int>(rng.Below(most)); };
  for (int round = 0; round < 150; ++round) {
    LimitVectorLanes(4 << round % 3);
    const int rows = round % 2 == 0 ? 1 : size(11);
    const int depth = size(40);
    const int columns = size(450);
    const std::vector left = Noise(rows * depth, rng);
    const std::vector right = Noise(depth * columns, rng);
    const std::vector bias = Noise(columns, rng);
    std::vector out = Noise(rows * columns, rng);
    const Product product = {left.data(), right.data(), size(2) == 1 ? bias.data() : nullptr,
                             out.data(),  rows,         depth,
                             columns,     size(2) == 1};
    Multiply(product);
    for (int i = 0; i < rows * columns; ++i) {
      ASSERT_NEAR(out[i], Entry(product, i / columns, i % columns), 1e-4) << round;
    }
    std::vector<float> transposed(right.size());
    Transpose(right.data(), depth, columns, transposed.data());
    for (int i = 0; i < depth * columns; ++i) {
      ASSERT_EQ(transposed[i % columns * depth + i / columns], right[i]) << round;
    }
  }
}

}  // namespace
}  // namespace agon

#include <cmath>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "math/dense.h"
#include "nn/brain_file.h"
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
  return p.rectified ? std::max(0.0, sum) : sum;
}

TEST(Dense, ProductsAndTransposesOfRandomSizesAreRightAtEveryVectorWidth) {
  const absl::Cleanup restore = [] { LimitVectorLanes(16); };
  Rng rng(1);
  const auto size = [&](int most) { return 1 + static_cast<int>(rng.Below(most)); };
  for (int round = 0; round < 150; ++round) {
    LimitVectorLanes(4 << round % 3);
    const int rows = size(11);
    const int depth = size(40);
    const int columns = size(150);
    const std::vector left = Noise(rows * depth, rng);
    const std::vector right = Noise(depth * columns, rng);
    const std::vector bias = Noise(columns, rng);
    std::vector out = Noise(rows * columns, rng);
    const Product product = {left.data(), right.data(), size(2) == 1 ? bias.data() : nullptr,
                             out.data(),  rows,         depth,
                             columns,     size(2) == 1, size(2) == 1};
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

TEST(Brain, HasItsStatedSizeAndEitherSideMayBeRecurrent) {
  EXPECT_EQ(BrainShape::Of(kPrey, true).size(), 49'511);
  EXPECT_EQ(BrainShape::Of(kPredator, false).size(), 10'246);
  // Matched but for six inputs and one action.
  EXPECT_EQ(BrainShape::Of(kPredator, true).size(), 49'511 - 6 * (192 + 2) + 65);
}

TEST(Brain, StartsOrthogonalAndNearlyUniform) {
  const BrainShape& shape = BrainShape::Of(kPrey, true);
  const Brain brain = Brain::Untrained(shape, 1);
  const auto dot = [&](const BrainShape::Layer& layer, int a, int b) {
    double sum = 0;
    for (int i = layer.offset; i < layer.biases(); i += layer.outputs) {
      sum += brain.weights[i + a] * brain.weights[i + b];
    }
    return sum;
  };
  EXPECT_NEAR(dot(shape.actor[1], 3, 3), 2, 1e-5);
  EXPECT_NEAR(dot(shape.actor[1], 3, 4), 0, 1e-5);
  EXPECT_NEAR(dot(shape.gru_memory, 130, 130), 1, 1e-5);
  EXPECT_NEAR(dot(shape.gru_memory, 130, 131), 0, 1e-5);
  Rng rng(1);
  BrainMemory memory{};
  std::vector<float> logits(shape.actions);
  brain.Forward(Noise(shape.inputs, rng), memory, logits);
  EXPECT_THAT(logits, Each(AllOf(testing::FloatNear(0, 0.05), testing::Ne(0))));
}

BrainFile BothSides() {
  BrainFile file{.history = {42, 20, 4}};
  const Brain prey = Brain::Untrained(BrainShape::Of(kPrey, true), 1);
  file.sides[kPrey] = {prey, prey.weights, Floats(prey.weights.size(), 2), 7, 9};
  file.sides[kPredator] = {Brain::Untrained(BrainShape::Of(kPredator, false), 2)};
  return file;
}

TEST(BrainFile, KeepsAllThatLearningNeeds) {
  const std::string bytes = BothSides().Serialize();
  EXPECT_TRUE(BrainFile::Parse(bytes)->Serialize() == bytes);
  const LearnedState prey = ParseBrain(bytes, kPrey).value();
  EXPECT_TRUE(prey.brain.weights == Brain::Untrained(BrainShape::Of(kPrey, true), 1).weights);
  EXPECT_TRUE(prey.first_moments == prey.brain.weights);
  EXPECT_EQ(prey.optimizer_steps, 7);
  EXPECT_EQ(prey.episodes, 9);
  EXPECT_THAT(ParseBrain(SerializeBrain(prey), kPredator), IsRefused("holds no predator"));
}

TEST(BrainFile, NamesWhatIsWrong) {
  using Edit = std::function<void(TensorFile&)>;
  const std::vector<std::pair<Edit, std::string>> cases = {
      {[](TensorFile& f) { f.tensors.erase("prey.norm.bias"); }, "\"prey.norm.bias\" is missing"},
      {[](TensorFile& f) { f.tensors["prey.norm.bias"] = Tensor::Filled({3}, 0); }, "wrong shape"},
      {[](TensorFile& f) { f.tensors["extra"] = Tensor::Filled({1}, 0); }, "unknown tensor"},
      {[](TensorFile& f) { f.tensors["prey.norm.bias"].values[0] = NAN; }, "not finite"},
      {[](TensorFile& f) { f.tensors["optimizer.prey.exp_avg_sq"].values[0] = -1; }, "negative"},
      {[](TensorFile& f) { f.metadata["prey.brain"] = "lstm"; }, "unknown brain"},
      {[](TensorFile& f) { f.metadata["prey.episodes"] = "-1"; }, "prey.episodes"},
      {[](TensorFile& f) { f.metadata["rules_version"] = "2"; }, "of the rules"},
      {[](TensorFile& f) { f.metadata["format_version"] = "2"; }, "upgrade Agon"}};
  const TensorFile sound = ParseTensorFile(BothSides().Serialize()).value();
  for (const auto& [edit, message] : cases) {
    TensorFile file = sound;
    file.metadata.erase("crc32c");
    edit(file);
    EXPECT_THAT(BrainFile::Parse(SerializeTensorFile(file)).status().message(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace agon

#include <cmath>

#include "agon/rng.h"
#include "games/predator_prey/senses.h"
#include "methods/coevolution/brain_file.h"
#include "tests/support/matchers.h"

namespace agon::coevolution {
namespace {

TEST(Brain, HasItsStatedSizeAndEitherSideMayBeRecurrent) {
  EXPECT_EQ(BrainShape::InArena(kPrey, kRecurrent).size(), 49'511);
  EXPECT_EQ(BrainShape::InArena(kPredator, kMlp).size(), 10'246);
  // Matched but for six inputs and one action.
  EXPECT_EQ(BrainShape::InArena(kPredator, kRecurrent).size(), 49'511 - 6 * (192 + 2) + 65);
}

TEST(Brain, StartsOrthogonalAndNearlyUniform) {
  const BrainShape shape = BrainShape::InArena(kPrey, kRecurrent);
  const Brain brain = Brain::Untrained(shape, 1);
  const auto dot = [&](const std::string& name, int a, int b) {
    const auto layers = shape.layout->graph().layers();
    const auto id =
        static_cast<LayerId>(std::ranges::find(layers, name, &Layer::name) - layers.begin());
    const Affine& layer = shape.layout->AffinesOf(id).back();
    double sum = 0;
    for (int64_t i = layer.offset; i < layer.biases(); i += layer.outputs) {
      sum += brain.weights[i + a] * brain.weights[i + b];
    }
    return sum;
  };
  EXPECT_NEAR(dot("actor_hidden", 3, 3), 2, 1e-5);
  EXPECT_NEAR(dot("actor_hidden", 3, 4), 0, 1e-5);
  EXPECT_NEAR(dot("gru", 130, 130), 1, 1e-5);
  EXPECT_NEAR(dot("gru", 130, 131), 0, 1e-5);
  Rng rng(1);
  std::vector<float> observation(shape.layout->inputs());
  for (float& value : observation) value = static_cast<float>(rng.Normal());
  std::vector<float> hidden_state(shape.layout->hidden_size());
  std::vector<float> logits(shape.layout->actions());
  brain.Forward({observation}, hidden_state, logits);
  EXPECT_THAT(logits, Each(AllOf(testing::FloatNear(0, 0.05), testing::Ne(0))));
}

TEST(Brain, ATrackingPredatorStartsOutSeeingWhichWayItsNearestPreyIs) {
  const Brain brain = Brain::Untrained(BrainShape::InArena(kPredator, kTracking), 1);
  const Affine& gaps = brain.layout->AffinesOf(1)[0];
  const predator_prey::Rules rules{.size = 20, .max_steps = 1};
  for (const int x : {1, 9, 18}) {
    for (const int gap : {-1, 0, 1}) {
      const predator_prey::Cell prey{x + gap, 3};
      const auto seen = predator_prey::ObserveAsPredator(rules, {x, 3}, {&prey, 1}, 0);
      std::vector<float> sums(gaps.outputs);
      ApplyAffine(brain.weights.data(), gaps, seen.data(), 1, sums.data());
      EXPECT_NEAR(sums[0], gap, 1e-5);
    }
  }
}

BrainFile BothSides() {
  BrainFile file{.history = {42, 20, 4}};
  const Brain prey = Brain::Untrained(BrainShape::InArena(kPrey, kRecurrent), 1);
  file.sides[kPrey] = {prey, {prey.weights, Floats(prey.weights.size(), 2), 7}, 9};
  file.sides[kPredator] = {Brain::Untrained(BrainShape::InArena(kPredator, kMlp), 2)};
  return file;
}

TEST(BrainFile, KeepsAllThatLearningNeeds) {
  const std::string bytes = BothSides().Serialize();
  EXPECT_TRUE(BrainFile::Parse(bytes)->Serialize() == bytes);
  const LearnedState prey = ParseBrain(bytes, kPrey).value();
  EXPECT_TRUE(prey.brain.weights ==
              Brain::Untrained(BrainShape::InArena(kPrey, kRecurrent), 1).weights);
  EXPECT_TRUE(prey.adam.first_moments == prey.brain.weights);
  EXPECT_EQ(prey.adam.steps, 7);
  EXPECT_EQ(prey.episodes, 9);
  EXPECT_THAT(ParseBrain(SerializeBrain(prey), kPredator), IsRefused("holds no predator"));
}

TEST(BrainFile, KeepsAMixtureOfAnyGameWithItsLikeliestBrainFirst) {
  const BrainShape shape = BrainShape::Of({"kuhn_poker", 3, kPredator, 7, 2}, kRecurrent);
  Mixture mixture{.weights = std::vector(12, 0.05F)};
  for (int seed = 0; seed < 12; ++seed) mixture.brains.push_back(Brain::Untrained(shape, seed));
  const std::string bytes = SerializeMixture(mixture);
  const Mixture parsed = ParseMixture(WithoutOptimizer(bytes).value(), kPredator).value();
  EXPECT_EQ(parsed.weights, mixture.weights);
  EXPECT_TRUE(
      std::ranges::equal(parsed.brains, mixture.brains, {}, &Brain::weights, &Brain::weights));
  EXPECT_TRUE(ParseBrain(bytes, kPredator)->brain.shape == shape);
  EXPECT_TRUE(ParseBrain(bytes, kPredator)->brain.weights == mixture.brains[0].weights);

  mixture.weights[3] = 0;
  EXPECT_THAT(BrainFile::Parse(SerializeMixture(mixture)), IsRefused("must be above 0"));
}

TEST(BrainFile, NamesWhatIsWrong) {
  using Edit = std::function<void(TensorFile&)>;
  const std::vector<std::pair<Edit, std::string>> cases = {
      {[](TensorFile& f) { f.tensors.erase("prey.norm.bias"); }, "\"prey.norm.bias\" is missing"},
      {[](TensorFile& f) { f.tensors["prey.norm.bias"] = Tensor::Filled({3}, 0); }, "wrong shape"},
      {[](TensorFile& f) { f.tensors["extra"] = Tensor::Filled({1}, 0); }, "do not use"},
      {[](TensorFile& f) { f.tensors["prey.norm.bias"].values[0] = NAN; }, "not finite"},
      {[](TensorFile& f) { f.tensors["optimizer.prey.exp_avg_sq"].values[0] = -1; }, "negative"},
      {[](TensorFile& f) { f.metadata["prey.brain"] = "lstm"; }, "unknown brain"},
      {[](TensorFile& f) { f.metadata["prey.brain"] = "tracking"; }, "unknown brain"},
      {[](TensorFile& f) { f.metadata["prey.brain"] = "mlp"; }, "other layers"},
      {[](TensorFile& f) { f.metadata["prey.episodes"] = "-1"; }, "prey.episodes"},
      {[](TensorFile& f) { f.metadata["rules_version"] = "2"; }, "of the rules"},
      {[](TensorFile& f) { f.metadata["format_version"] = "3"; }, "upgrade Agon"}};
  const TensorFile sound = ParseTensorFile(BothSides().Serialize()).value();
  for (const auto& [edit, message] : cases) {
    TensorFile file = sound;
    file.metadata.erase("crc32c");
    edit(file);
    EXPECT_THAT(BrainFile::Parse(SerializeTensorFile(file)).status().message(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace agon::coevolution

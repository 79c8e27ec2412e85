// The kernels' written-out backward pass and Adam, against LibTorch's.

#include "learn/small_trainer.h"

#include "absl/cleanup/cleanup.h"
#include "base/random.h"
#include "learn/torch_trainer.h"
#include "methods/coevolution/brain.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

// Its first layer is dense, so that it may be given sparse observations.
std::shared_ptr<const SmallLayout> RandomLayout(Rng& rng) {
  const int units = 3 + static_cast<int>(rng.Below(36));
  Graph graph({.channels = 7}, MatrixOrder::kInputsFirst);
  graph.Dense("first", kInputLayer, units, {.activation = Activation::kTanh});
  const auto earlier = [&] { return 1 + static_cast<LayerId>(rng.Below(graph.size() - 1)); };
  for (int i = 0; i < 5; ++i) {
    const std::string name = absl::StrCat("layer", i);
    const LayerId input = rng.Below(2) == 0 ? graph.size() - 1 : earlier();
    const LayerOptions options = {.addend = rng.Below(2) == 0 ? earlier() : kNoLayer,
                                  .activation = static_cast<Activation>(rng.Below(3)),
                                  .detached = rng.Below(6) == 0};
    const uint64_t kind = rng.Below(4);
    if (kind == 0 && graph.gru() == kNoLayer) {
      graph.Gru(name, input, units);
    } else if (kind == 1) {
      graph.LayerNorm(name, input, options);
    } else {
      graph.Dense(name, input, units, options);
    }
  }
  const LayerId for_value = earlier();
  graph.Output(kPolicyOutput, graph.Dense("logits", graph.size() - 1, 3));
  graph.Output(kValueOutput, graph.Dense("value", for_value, 1));
  return SmallLayout::Of(std::move(graph));
}

SequenceBatch RandomBatch(const SmallLayout& layout, bool sparse, Rng& rng) {
  const auto noise = [&] { return static_cast<float>(rng.Normal()); };
  SequenceBatch batch{.widths = {3, 3, 3, 2, 1, 1}};
  for (int row = 0; row < 13; ++row) {
    std::vector<float> values(layout.inputs());
    std::ranges::generate(values, noise);
    Features features;
    for (int i = 0; i < layout.inputs(); ++i) {
      if (rng.Below(2) == 0) features.push_back({i, noise()});
    }
    batch.observations.Append(sparse ? Observation{.features = features} : Observation{values});
    batch.restarts.push_back(row == 4);
  }
  std::generate_n(std::back_inserter(batch.hidden_states), 3 * layout.hidden_size(), noise);
  return batch;
}

void ExpectClose(std::span<const float> found, std::span<const float> wanted, const char* what) {
  ASSERT_EQ(found.size(), wanted.size());
  float largest = 0;
  float farthest = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    largest = std::max(largest, std::abs(wanted[i]));
    farthest = std::max(farthest, std::abs(found[i] - wanted[i]));
  }
  EXPECT_LT(farthest, 1e-3 * largest) << what;
}

// Acting, one step at a time, gives the first sequence's logits.
void ExpectActingToAgree(const SmallNetwork& network, const SequenceBatch& batch,
                         std::span<const float> logits) {
  std::vector<float> hidden_state(batch.hidden_states.begin(),
                                  batch.hidden_states.begin() + network.layout->hidden_size());
  std::vector<float> acted(network.layout->actions());
  int row = 0;
  for (const int width : batch.widths) {
    network.Forward(batch.observations[row], hidden_state, acted);
    ExpectClose(acted, logits.subspan(row * acted.size(), acted.size()), "acting");
    row += width;
  }
}

void ExpectTrainersToAgree(const std::shared_ptr<const SmallLayout>& layout, bool sparse,
                           const std::string& device, Rng& rng) {
  SmallNetwork own = SmallNetwork::Untrained(layout, rng.Next());
  for (float& weight : own.weights) weight += static_cast<float>(0.05 * rng.Normal());
  SmallNetwork theirs = own;
  AdamState own_adam;
  AdamState their_adam;
  for (const double max_norm : {0.05, 1e3, 0.2}) {
    // Made anew, they also show that a trainer saves all that it needs.
    const auto kernels = MakeKernelTrainer(own, own_adam);
    const auto torch = MakeTorchTrainer(theirs, their_adam, device);
    const SequenceBatch batch = RandomBatch(*layout, sparse, rng);
    kernels->Forward(batch);
    torch->Forward(batch);
    ExpectActingToAgree(own, batch, torch->output(kPolicyOutput));
    for (const char* output : {kPolicyOutput, kValueOutput}) {
      ExpectClose(kernels->output(output), torch->output(output), output);
      const std::span<float> gradient = kernels->GradientOf(output);
      for (float& value : gradient) value = static_cast<float>(rng.Normal());
      std::ranges::copy(gradient, torch->GradientOf(output).begin());
    }
    const AdamOptions adam{1e-3, /*epsilon=*/1e-4, max_norm, /*clip_apart=*/max_norm < 0.1};
    const Floats before = own.weights;
    for (SmallTrainer* trainer : {kernels.get(), torch.get()}) {
      trainer->Learn(batch, adam);
      trainer->Save();
    }
    ExpectClose(own_adam.first_moments, their_adam.first_moments, "first moments");
    ExpectClose(own_adam.second_moments, their_adam.second_moments, "second moments");
    EXPECT_THAT(own.weights, testing::Pointwise(testing::FloatNear(2e-5), theirs.weights));
    EXPECT_TRUE(own.weights != before);
    theirs.weights = own.weights;

    const auto played = std::span(kernels->output(kPolicyOutput)).size() / layout->actions();
    const std::vector<float> hidden_states(played * layout->hidden_size(), 0.5F);
    ExpectClose(kernels->Infer(kValueOutput, batch.observations, hidden_states),
                torch->Infer(kValueOutput, batch.observations, hidden_states), "inference");
  }
  EXPECT_EQ(their_adam.steps, 3);
}

TEST(SmallTrainer, TheKernelsAgreeWithLibTorchOnRandomGraphsAtEveryVectorWidth) {
  const absl::Cleanup restore = [] { LimitVectorLanes(16); };
  Rng rng(1);
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    LimitVectorLanes(4 << round % 3);
    ExpectTrainersToAgree(RandomLayout(rng), /*sparse=*/round % 2 == 0, "cpu", rng);
  }
}

TEST(SmallTrainer, TheKernelsAgreeWithLibTorchOnEveryBrain) {
  Rng rng(2);
  for (const coevolution::Side side : coevolution::kSides) {
    for (const bool recurrent : {false, true}) {
      ExpectTrainersToAgree(
          coevolution::BrainShape::InArena(side, recurrent ? "recurrent" : "mlp").layout,
          /*sparse=*/false, "cpu", rng);
    }
  }
  ExpectTrainersToAgree(coevolution::BrainShape::InArena(coevolution::kPredator, "tracking").layout,
                        /*sparse=*/false, "cpu", rng);
}

}  // namespace
}  // namespace agon

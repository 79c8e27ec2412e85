#include "nn/cpu/cpu_network.h"

#include <future>

#include "dnnl.hpp"
#include "math/simd.h"
#include "nn/cpu/calibration.h"
#include "nn/folding.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

using testing::FloatNear;
using testing::Pointwise;

TEST(CpuNetwork, APositionsOutputIsTheSameInBatchesOfEverySize) {
  BoardModel model = BusyModel();
  const GameInfo& info = model.game->info();
  const Positions positions = RandomPositions(*model.game, 110, 1);
  ASSERT_TRUE(Calibrate(positions, model).value().acceptable());
  for (const auto& [precision, tolerance] :
       {std::pair(Precision::kFp32, 1e-4F), {Precision::kInt8, 0.02F}}) {
    CpuNetwork network(model, precision);
    const auto forward = [&](size_t first, size_t count) {
      std::vector<float> outputs(count * EvaluationSize(info));
      const size_t width = info.encoding_size();
      network.Forward(std::span(positions.encodings).subspan(first * width, count * width),
                      outputs);
      return outputs;
    };
    std::vector<float> one_by_one;
    for (size_t count = 1; count <= positions.size(); ++count) {
      std::ranges::copy(forward(count - 1, 1), std::back_inserter(one_by_one));
      ASSERT_THAT(forward(0, count), Pointwise(FloatNear(tolerance), one_by_one)) << count;
    }
  }
}

// The boards have every kind of row: narrow, the widest that fits, and cut into parts.
TEST(CpuNetwork, TheFusedKernelsAgreeWithOneDnnForEachWidthOfVector) {
  for (const auto& [game, cell_heads, shape] :
       {std::tuple("connect_four", false, ResidualShape{2, 32, 8, 96}),
        {"pig", false, {1, 5, 3, 7}},
        {"go(size=2)", true, {1, 16, 0, 8}},
        {"go(size=12)", true, {1, 48, 0, 24}},
        {"go(size=19)", true, {1, 20, 0, 24}},
        {"breakthrough", true, {2, 16, 0, 24}},
        {"hex(size=13)", true, {0, 16, 0, 24}}}) {
    BoardModel model = BusyModel(game, cell_heads, shape);
    const Positions positions = RandomPositions(*model.game, 103, 1);
    ASSERT_TRUE(Calibrate(positions, model).value().acceptable()) << game;
    const auto outputs_of = [&](std::unique_ptr<CpuBackend> backend) {
      std::vector<float> outputs(positions.size() * EvaluationSize(model.game->info()));
      CpuNetwork(model, std::move(backend)).Forward(positions.encodings, outputs);
      return outputs;
    };
    const std::vector<float> expected =
        outputs_of(MakeOneDnnBackend(model, Precision::kInt8, nullptr));
    for (const int lanes : {8, 16}) {
      LimitVectorLanes(lanes);
      std::unique_ptr<CpuBackend> fused = MakeFusedBackend(model);
      if (fused == nullptr) GTEST_SKIP() << "it needs AVX2";
      // The two round a half differently now and then, by one step of a byte.
      EXPECT_THAT(outputs_of(std::move(fused)), Pointwise(FloatNear(0.02), expected))
          << game << lanes;
    }
  }
}

// CTest also runs this with older instructions, whose kernels need a scratchpad.
TEST(CpuNetwork, GivesTheSameOnAnotherThreadThanItsFirst) {
  const BoardModel model = BusyModel();
  const Positions positions = RandomPositions(*model.game, 3, 1);
  CpuNetwork network(model, Precision::kFp32);
  const auto forward = [&] {
    std::vector<float> outputs(positions.size() * EvaluationSize(model.game->info()));
    network.Forward(positions.encodings, outputs);
    return outputs;
  };
  const std::vector<float> first = std::async(std::launch::async, forward).get();
  EXPECT_EQ(forward(), first);
}

// oneDNN keeps every kernel that it has compiled.
TEST(CpuNetwork, ModelsOfOneShapeShareTheirKernels) {
  BoardModel model = BusyModel();
  const Positions positions = RandomPositions(*model.game, 64, 1);
  const auto log_of_next_model = [&] {
    for (float& bias : model.weights["stem.norm.bias"].values) bias += 0.1F;
    testing::internal::CaptureStdout();
    dnnl::set_verbose(2);
    EXPECT_TRUE(Calibrate(positions, model).value().acceptable());
    dnnl::set_verbose(0);
    return testing::internal::GetCapturedStdout();
  };
  log_of_next_model();
  EXPECT_THAT(log_of_next_model(),
              AllOf(testing::HasSubstr("cache_hit"), Not(testing::HasSubstr("cache_miss"))));
}

TEST(Calibration, Int8StaysCloseToFp32) {
  BoardModel model = BusyModel();
  const QuantizationError error = Calibrate(RandomPositions(*model.game, 512, 1), model).value();
  EXPECT_EQ(model.precision(), Precision::kInt8);
  EXPECT_GT(error.value_error, 0);
  EXPECT_LT(error.value_error, 0.02);
  EXPECT_LT(error.policy_kl, 0.001);
}

TEST(Calibration, AModelThatQuantisesBadlyIsServedInFp32) {
  // One huge channel that nothing reads leaves the others no int8 steps.
  BoardModel model = BusyModel();
  model.weights["head.norm.bias"].values[0] = 1e5;
  std::vector<float>& hidden = model.weights["hidden.weight"].values;
  for (size_t at = 0; at < hidden.size(); at += model.graph.settings.at("head_channels"))
    hidden[at] = 0;
  EXPECT_FALSE(Calibrate(RandomPositions(*model.game, 512, 1), model).value().acceptable());
  EXPECT_EQ(model.precision(), Precision::kFp32);
}

TEST(Calibration, RefusesANetworkThatOverflows) {
  BoardModel model = BusyModel();
  for (auto& [name, tensor] : model.weights) {
    if (name.ends_with(".norm.weight")) std::ranges::fill(tensor.values, 1e30F);
  }
  EXPECT_THAT(Calibrate(RandomPositions(*model.game, 64, 1), model), IsRefused("not finite"));
}

TEST(Quantization, WeightsKeepToSevenBitsAndEachKernelKeepsItsSum) {
  const FoldedLayer layer = {{-63, 0.3, 0.4, 0, 0, 0}, {0, 0}};
  EXPECT_THAT(QuantizeWeights(layer, 1).values, ElementsAre(-63, 0, 0, 0, 0, 0));
  EXPECT_THAT(QuantizeWeights(layer, 3).values, ElementsAre(-63, 0, 1, 0, 0, 0));
}

}  // namespace
}  // namespace agon

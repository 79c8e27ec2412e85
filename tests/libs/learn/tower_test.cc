// The fused training step, against LibTorch's own layers.

#include <cmath>

#include "learn/network_trainer.h"
#include "math/simd.h"
#include "nn/torch/device.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

// With vectors of four there are no kernels, and LibTorch does it all.
constexpr int kUnfused = 4;

// At a rate of 0, Adam's first moments are the gradients, and only the running statistics move.
BoardModel AfterOneStep(BoardModel model, int lanes, NetworkTrainer::Arithmetic arithmetic,
                        int threads = 1) {
  // More than one thread's share, and an odd number.
  Positions batch = RandomPositions(*model.game, 71, 1);
  Rng rng(1);
  for (std::vector<float>* targets : {&batch.policies, &batch.values, &batch.ownership}) {
    for (float& target : *targets) {
      if (target != Positions::kIllegal) target = static_cast<float>(rng.Uniform());
    }
  }
  LimitVectorLanes(lanes);
  SetTrainingThreads(threads);
  NetworkTrainer trainer(model, "cpu", arithmetic);
  trainer.Step(batch, {.ownership_weight = 2});
  trainer.SaveTo(model);
  LimitVectorLanes(16);
  return model;
}

void ExpectClose(const TensorMap& found, const TensorMap& expected, double tolerance) {
  for (const auto& [name, tensor] : expected) {
    double error = 0;
    double length = 0;
    for (size_t i = 0; i < tensor.values.size(); ++i) {
      error += std::pow(found.at(name).values[i] - tensor.values[i], 2);
      length += std::pow(tensor.values[i], 2);
    }
    if (!name.starts_with("exp_avg_sq")) {
      EXPECT_LE(std::sqrt(error), tolerance * std::sqrt(length) + 1e-6) << name;
    }
  }
}

TEST(Tower, GradientsAndStatisticsAreLibTorchs) {
  using enum NetworkTrainer::Arithmetic;
  for (const auto& [game, cell_heads, shape] :
       {std::tuple("connect_four", false, ResidualShape{2, 32, 8, 24}),
        {"pig", false, {1, 37, 19, 7}},
        {"go(size=13)", true, {1, 20, 0, 8}},
        {"breakthrough", true, {1, 48, 0, 8}}}) {
    const BoardModel model = BusyModel(game, cell_heads, shape);
    const BoardModel expected = AfterOneStep(model, kUnfused, kFp32);
    for (const auto& [lanes, arithmetic, tolerance] :
         {std::tuple(8, kFp32, 0.005), {16, kFp32, 0.005}, {16, kBf16, 0.25}}) {
      SCOPED_TRACE(absl::StrCat(game, " ", lanes, " ", tolerance));
      const BoardModel found = AfterOneStep(model, lanes, arithmetic);
      ExpectClose(found.optimizer, expected.optimizer, tolerance);
      ExpectClose(found.weights, expected.weights, tolerance / 10);
    }
  }
}

TEST(Tower, SeveralThreadsGiveTheSameGradients) {
  const BoardModel model = BusyModel();
  const auto after = [&](int threads) {
    return AfterOneStep(model, 16, NetworkTrainer::Arithmetic::kFp32, threads).optimizer;
  };
  ExpectClose(after(2), after(1), 1e-4);
}

TEST(CellHeads, LearnOwnershipWhereItIsKnown) {
  const BoardModel model = BusyModel("go(size=5)", /*cell_heads=*/true);
  const auto loss_after = [&](double weight) {
    BoardModel trained = model;
    NetworkTrainer trainer(trained, "cpu");
    for (int step = 0; step < 120; ++step) {
      trainer.Step(FirstActionLesson(*model.game, step),
                   {.learning_rate = 0.01, .ownership_weight = weight});
    }
    trainer.SaveTo(trained);
    NetworkTrainer judge(trained, "cpu");
    judge.Step(FirstActionLesson(*model.game, 1000), {});
    return judge.MeanLosses().ownership;
  };
  EXPECT_LT(loss_after(2), loss_after(0) / 4);
}

}  // namespace
}  // namespace agon

#include "learn/network_trainer.h"

#include <cmath>
#include <future>
#include <numeric>

#include "nn/cpu/cpu_network.h"
#include "nn/torch/device.h"
#include "nn/torch/device_pools.h"
#include "nn/torch/torch_network.h"
#include "play/batched_play.h"
#include "tests/support/gpu.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

using Arithmetic = NetworkTrainer::Arithmetic;
using Optimizer = NetworkTrainer::Optimizer;

// The rate drops at step 6.
BoardModel Train(BoardModel model, int steps, const std::string& device = "cpu",
                 Arithmetic arithmetic = Arithmetic::kFp32,
                 Optimizer optimizer = Optimizer::kMuon) {
  SetTrainingThreads(1);
  NetworkTrainer trainer(model, device, arithmetic, optimizer);
  for (int64_t step = model.steps; step < model.steps + steps; ++step) {
    trainer.Step(FirstActionLesson(*model.game, step), {step < 6 ? 0.01 : 0.003, 0.1, 1.5});
  }
  trainer.SaveTo(model);
  return model;
}

void ExpectLearning(const std::string& device, Arithmetic arithmetic) {
  const auto loss = [&](const BoardModel& model) {
    NetworkTrainer trainer(model, device, Arithmetic::kFp32, Optimizer::kMuon);
    trainer.Step(FirstActionLesson(*model.game, 1000), {});
    return trainer.MeanLosses();
  };
  const BoardModel model = BusyModel("tic_tac_toe");
  const NetworkTrainer::Losses after = loss(Train(model, 150, device, arithmetic));
  EXPECT_LT(after.policy, loss(model).policy / 4);
  EXPECT_LT(after.value, loss(model).value / 4);
}

// Every size of batch comes three times, with new positions: on a GPU the first is computed as
// usual, the second is recorded as a graph, and the third replays it.
void ExpectToAgree(Evaluator& evaluator, const BoardModel& model,
                   std::initializer_list<size_t> batch_sizes, uint64_t seed) {
  CpuNetwork exact(model, Precision::kFp32);
  Rng rng(seed);
  for (int round = 0; round < 3; ++round) {
    for (const size_t batch_size : batch_sizes) {
      std::vector<std::unique_ptr<State>> states;
      std::vector<const State*> positions;
      while (states.size() < batch_size) {
        State& state = *states.emplace_back(model.game->NewState());
        for (const Action action : RandomOpening(*model.game, 8, rng)) state.Play(action);
        positions.push_back(&state);
      }
      std::vector<float> found(batch_size * EvaluationSize(model.game->info()), NAN);
      std::vector<float> wanted(found.size());
      evaluator.Begin(positions, found);
      exact.Evaluate(positions, wanted);
      evaluator.Finish();
      ASSERT_THAT(found, testing::Pointwise(testing::FloatNear(0.02), wanted))
          << model.game->info().spec << ", round " << round;
    }
  }
}

void ExpectHalfPrecisionToAgree(const BoardModel& model, const std::string& device,
                                std::initializer_list<size_t> batch_sizes, uint64_t seed = 1) {
  TorchNetwork half(model, device);
  ExpectToAgree(half, model, batch_sizes, seed);
}

// The length of the difference between two models' changes from `start`, over that of the first's.
double RelativeDifference(const BoardModel& start, const BoardModel& first,
                          const BoardModel& second) {
  double difference = 0;
  double change = 0;
  for (const auto& [name, tensor] : start.weights) {
    if (absl::StrContains(name, ".running_")) continue;
    for (size_t i = 0; i < tensor.values.size(); ++i) {
      const float value = first.weights.at(name).values[i];
      difference += std::pow(value - second.weights.at(name).values[i], 2);
      change += std::pow(value - tensor.values[i], 2);
    }
  }
  return std::sqrt(difference / change);
}

TEST(NetworkTrainer, LearnsPolicyAndValue) { ExpectLearning("cpu", Arithmetic::kFp32); }

TEST(NetworkTrainer, LearnsInMixedPrecision) {
  ExpectLearning("cpu", Arithmetic::kBf16);
  if (!PrefersBf16("cpu")) GTEST_SKIP() << "without bfloat16, a CPU trains in fp32";
  EXPECT_FALSE(SerializeBoardModel(Train(BusyModel(), 1, "cpu", Arithmetic::kBf16)) ==
               SerializeBoardModel(Train(BusyModel(), 1)));
}

TEST_F(OnAGpu, ANetworkLearns) {
  ExpectLearning(device_, Arithmetic::kFp32);
  if (PrefersBf16(device_)) ExpectLearning(device_, Arithmetic::kBf16);
}

// A graph that kept its first batch or rate, or a copy that came too late, would be far off.
TEST_F(OnAGpu, TrainingFollowsTheCpus) {
  const BoardModel start = BusyModel();
  for (const Optimizer optimizer : {Optimizer::kAdamW, Optimizer::kMuon}) {
    const BoardModel on_cpu = Train(start, 10, "cpu", Arithmetic::kFp32, optimizer);
    const BoardModel halfway = Train(start, 4, device_, Arithmetic::kFp32, optimizer);
    const BoardModel on_gpu = Train(halfway, 6, device_, Arithmetic::kFp32, optimizer);
    const double difference = RelativeDifference(start, on_cpu, on_gpu);
    RecordProperty(optimizer == Optimizer::kMuon ? "muon" : "adamw", absl::StrCat(difference));
    EXPECT_LT(difference, 0.2);
    EXPECT_EQ(on_gpu.steps, 10);
  }
}

TEST(Device, WorksOnlyIfItIsThere) {
  EXPECT_OK(TryDevice("cpu"));
  EXPECT_TRUE(DeviceWorks("cpu"));
  EXPECT_FALSE(TryDevice("cuda:99").ok());
  EXPECT_FALSE(DeviceWorks("cuda:99"));
}

TEST(TorchNetwork, AgreesWithOneDnn) {
  ExpectHalfPrecisionToAgree(Train(BusyModel(), 3), "cpu", {1, 65});
  ExpectHalfPrecisionToAgree(BusyModel("othello", /*cell_heads=*/true), "cpu", {1, 3});
}

TEST(TorchNetwork, AnOverflowIsAnError) {
  BoardModel model = BusyModel();
  std::ranges::fill(model.weights.at("hidden.bias").values, 1e6F);
  const std::unique_ptr<State> start = model.game->NewState();
  std::vector<float> outputs(EvaluationSize(model.game->info()));
  const std::array<const State*, 1> positions = {start.get()};
  EXPECT_THROW(TorchNetwork(model, "cpu").Evaluate(positions, outputs), std::overflow_error);
}

TEST_F(OnAGpu, HalfPrecisionAgreesWithOneDnnInEveryGame) {
  for (const char* game : {"connect_four", "tic_tac_toe", "othello", "breakthrough", "go", "pig",
                           "connect_four(players=3)"}) {
    ExpectHalfPrecisionToAgree(BusyModel(game), device_, {1, 64, 100});
  }
  for (const char* game : {"go", "breakthrough"}) {
    ExpectHalfPrecisionToAgree(BusyModel(game, /*cell_heads=*/true), device_, {1, 64, 100});
  }
}

// More threads than LibTorch has streams, which make, record and free networks at once.
// Two models at once, in batches that split some slots' positions and join others'.
void ExpectPooledSlotsToAgree(const std::string& device) {
  SetPooledBatch(100);
  const std::array models = {BusyModel("connect_four"), BusyModel("tic_tac_toe")};
  {
    std::array<std::jthread, 8> slots;
    for (size_t i = 0; i < slots.size(); ++i) {
      slots[i] = std::jthread([&, i] {
        ExpectToAgree(*EvaluatorOn(device, models[i % 2]), models[i % 2], {1, 40, 129}, i);
      });
    }
  }
  EXPECT_EQ(PooledCounts()[device].positions, 8 * 3 * (1 + 40 + 129));
}

TEST(PooledQueue, GivesEachSlotItsOwnOutputsOnTheCpu) { ExpectPooledSlotsToAgree("cpu"); }

TEST_F(OnAGpu, ThePooledQueueGivesEachSlotItsOwnOutputs) { ExpectPooledSlotsToAgree(device_); }

TEST_F(OnAGpu, ManySlotsShareIt) {
  const BoardModel model = BusyModel("tic_tac_toe");
  std::vector<std::future<void>> slots(40);
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    slots[slot] = std::async(std::launch::async, [&, slot] {
      for (int task = 0; task < 2; ++task)
        ExpectHalfPrecisionToAgree(model, device_, {5, 70}, slot);
    });
  }
  for (std::future<void>& slot : slots) slot.get();
}

TEST(NetworkTrainer, AgreesWithOneDnn) {
  for (const char* game :
       {"connect_four", "tic_tac_toe", "pig", "connect_four(players=3)", "go", "breakthrough"}) {
    const BoardModel model =
        Train(BusyModel(game, !LoadGame(game).value()->info().action_places.empty()), 3);
    const Positions positions = RandomPositions(*model.game, 21, 1);
    std::vector<float> torch(positions.size() * EvaluationSize(model.game->info()));
    std::vector<float> one_dnn(torch.size());
    NetworkTrainer(model, "cpu", Arithmetic::kFp32, Optimizer::kMuon)
        .Forward(positions.encodings, torch);
    CpuNetwork(model, Precision::kFp32).Forward(positions.encodings, one_dnn);
    EXPECT_THAT(one_dnn, testing::Pointwise(testing::FloatNear(1e-4), torch));
  }
}

TEST(NetworkTrainer, ARestartAtAnyStepChangesNothing) {
  const std::string whole = SerializeBoardModel(Train(BusyModel(), 10));
  for (const int first : {1, 5, 6, 9}) {
    const std::string saved = SerializeBoardModel(Train(BusyModel(), first));
    EXPECT_TRUE(SerializeBoardModel(Train(ParseBoardModel(saved).value(), 10 - first)) == whole)
        << first;
  }
}

TEST(NetworkTrainer, AdamWsFirstStepIsTheRateAndDecaysOnlyMatrices) {
  const BoardModel before = BusyModel();
  const BoardModel after = Train(before, 1, "cpu", Arithmetic::kFp32, Optimizer::kAdamW);
  for (const auto& [name, kept] :
       {std::pair("output.weight", 1 - 0.01 * 0.1), {"output.bias", 1.0}}) {
    const std::vector<float>& moments = after.optimizer.at(std::string("exp_avg.") + name).values;
    for (size_t i = 0; i < moments.size(); ++i) {
      const double gradient = moments[i] / 0.1;
      const double step = 0.01 * gradient / (std::abs(gradient) + 1e-8);
      EXPECT_NEAR(after.weights.at(name).values[i], kept * before.weights.at(name).values[i] - step,
                  1e-6);
    }
  }
}

TEST(NetworkTrainer, MuonsUpdateIsNearlyOrthogonalAndFollowsTheGradient) {
  const BoardModel before = BusyModel();
  const BoardModel after = Train(before, 1);
  const std::string name = "blocks.0.first.conv.weight";
  constexpr size_t kColumns = size_t{16} * 9;
  std::vector<double> update;
  for (size_t i = 0; i < 16 * kColumns; ++i) {
    const double step =
        (1 - 0.01 * 0.1) * before.weights.at(name).values[i] - after.weights.at(name).values[i];
    update.push_back(step / (0.01 * 0.2 * std::sqrt(kColumns)));
  }
  const std::vector<float>& momentum = after.optimizer.at("momentum." + name).values;
  EXPECT_GT(std::inner_product(update.begin(), update.end(), momentum.begin(), 0.0), 0);
  for (size_t a = 0; a < 16; ++a) {
    const std::span row = std::span(update).subspan(a * kColumns, kColumns);
    for (size_t b = 0; b <= a; ++b) {
      EXPECT_NEAR(std::inner_product(row.begin(), row.end(), &update[b * kColumns], 0.0),
                  a == b ? 0.9 : 0, 0.45);
    }
  }
  EXPECT_FALSE(after.optimizer.contains("exp_avg." + name));
  EXPECT_TRUE(after.optimizer.contains("exp_avg.output.weight"));
}

}  // namespace
}  // namespace agon

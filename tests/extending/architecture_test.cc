// A new architecture is one function. This one trains, is stored, and runs on every back end.

#include "learn/network_trainer.h"
#include "nn/cpu/calibration.h"
#include "nn/cpu/cpu_network.h"
#include "nn/torch/torch_network.h"
#include "play/game_episode.h"
#include "tests/support/gpu.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

// A block whose cells also hear of the whole board, a logit read off each cell, and a value read
// off the board's means. It suits games with one action a cell.
Graph PoolingNetwork(const GameInfo& game) {
  constexpr int kChannels = 12;
  const LayerOptions relu = {.activation = Activation::kRelu};
  Graph graph({game.rows, game.columns, game.planes}, MatrixOrder::kOutputsFirst);
  const LayerId stem = graph.Convolution("stem", kInputLayer, kChannels, 5, relu);
  const LayerId near = graph.Convolution("near", stem, kChannels, 3,
                                         {.addend = stem, .activation = Activation::kRelu});
  const LayerId summary = graph.Dense("summary", graph.GlobalPool("means", near), kChannels,
                                      {.activation = Activation::kTanh});
  const LayerId whole = graph.Broadcast("whole", summary, {.addend = near});
  const LayerId mixed = graph.Convolution("mixed", near, kChannels, 3, {.addend = whole});
  const LayerId trunk = graph.Convolution("trunk", mixed, kChannels, 1,
                                          {.addend = stem, .activation = Activation::kRelu});
  graph.Output(kPolicyOutput, graph.Convolution("logits", trunk, 1, 1));
  const LayerId features = graph.LayerNorm("features", graph.GlobalPool("final_means", trunk));
  graph.Output(kValueOutput, graph.Dense("value", features, ValueCount(game)));
  return graph;
}

class NewArchitecture {
 public:
  // It learns to play in the first empty cell, and that having played in the corner is good.
  explicit NewArchitecture(const std::string& device) {
    const std::shared_ptr<const Game> game = LoadGame("tic_tac_toe").value();
    BoardModel untrained = BoardModel::Untrained(game, PoolingNetwork(game->info()), 1);
    NetworkTrainer trainer(untrained, device, NetworkTrainer::Arithmetic::kFp32,
                           NetworkTrainer::Optimizer::kMuon);
    for (int step = 0; step < 150; ++step) {
      trainer.Step(FirstActionLesson(*game, step), {.learning_rate = 0.01});
    }
    trainer.SaveTo(untrained);
    model_ = ParseBoardModel(SerializeBoardModel(untrained)).value();
  }

  BoardModel& model() { return model_; }

  // For a few random positions.
  std::vector<float> OutputsOf(Evaluator&& evaluator) const {
    Rng rng(1);
    std::vector<std::unique_ptr<State>> states(21);
    std::vector<const State*> positions;
    for (std::unique_ptr<State>& state : states) {
      state = model_.game->NewState();
      for (const Action action : RandomOpening(*model_.game, 4, rng)) state->Play(action);
      positions.push_back(state.get());
    }
    std::vector<float> outputs(positions.size() * EvaluationSize(model_.game->info()));
    const size_t first = outputs.size() / positions.size();
    evaluator.Evaluate(std::span(positions).first(1), std::span(outputs).first(first));
    evaluator.Evaluate(std::span(positions).subspan(1), std::span(outputs).subspan(first));
    return outputs;
  }

  auto IsNearFp32(float tolerance) const {
    return testing::Pointwise(testing::FloatNear(tolerance),
                              OutputsOf(CpuNetwork(model_, Precision::kFp32)));
  }

 private:
  BoardModel model_;
};

TEST(NewArchitecture, LearnsAndGivesTheSameOnEveryBackEnd) {
  NewArchitecture trained("cpu");
  BoardModel& model = trained.model();
  NetworkTrainer trainer(model, "cpu", NetworkTrainer::Arithmetic::kFp32,
                         NetworkTrainer::Optimizer::kMuon);
  const Positions positions = FirstActionLesson(*model.game, 1000);
  std::vector<float> torch(positions.size() * EvaluationSize(model.game->info()));
  std::vector<float> one_dnn(torch.size());
  trainer.Forward(positions.encodings, torch);
  CpuNetwork(model, Precision::kFp32).Forward(positions.encodings, one_dnn);
  EXPECT_THAT(one_dnn, testing::Pointwise(testing::FloatNear(1e-4), torch));
  EXPECT_THAT(trained.OutputsOf(TorchNetwork(model, "cpu")), trained.IsNearFp32(0.05));

  ASSERT_TRUE(Calibrate(RandomPositions(*model.game, 512, 1), model).value().acceptable());
  EXPECT_THAT(trained.OutputsOf(CpuNetwork(model, Precision::kInt8)),
              AllOf(trained.IsNearFp32(0.3), Not(trained.IsNearFp32(1e-4))));

  trainer.Step(positions, {});
  EXPECT_LT(trainer.MeanLosses().policy, 0.3);
  EXPECT_LT(trainer.MeanLosses().value, 0.05);
}

TEST_F(OnAGpu, ANewArchitectureAgreesWithOneDnn) {
  NewArchitecture trained(device_);
  EXPECT_THAT(trained.OutputsOf(TorchNetwork(trained.model(), device_)), trained.IsNearFp32(0.05));
}

}  // namespace
}  // namespace agon

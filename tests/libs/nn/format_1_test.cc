// Checkpoints that format 1 wrote, against the outputs of the release that wrote them. See
// tests/fixtures/README.md.

#include "base/files.h"
#include "base/json.h"
#include "learn/small_trainer.h"
#include "methods/coevolution/brain_file.h"
#include "methods/temporal/profile.h"
#include "nn/cpu/cpu_network.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/temporal_games.h"

namespace agon {
namespace {

class Format1Test : public testing::Test {
 protected:
  static std::string Fixture(const std::string& file) {
    return ReadFile(SourcePath("tests/fixtures/checkpoints-format-1/" + file)).value();
  }

  static auto IsOutputOf(const std::string& name) {
    const std::vector<float> outputs = Json::parse(Fixture("outputs.json")).at(name);
    return testing::Pointwise(testing::FloatNear(1e-5), outputs);
  }

  // One of the network's outputs, at the third step of a fixed sequence.
  static std::vector<float> ThirdOutput(SmallNetwork network, const std::string& output) {
    SequenceBatch batch{.widths = {1, 1, 1},
                        .hidden_states = std::vector<float>(network.layout->hidden_size())};
    std::vector<float> values(network.layout->inputs());
    for (size_t step = 0; step < batch.widths.size(); ++step) {
      for (size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<float>((3 * step + 7 * i) % 5) / 4;
      }
      batch.observations.Append({values});
    }
    AdamState adam;
    const auto trainer = MakeKernelTrainer(network, adam);
    trainer->Forward(batch);
    const auto last = trainer->output(output).last(trainer->output(output).size() / 3);
    return {last.begin(), last.end()};
  }

  // That a program which reads tensors and metadata by name finds all that it did.
  static void ExpectToHoldAllOf(const std::string& before, const std::string& after) {
    TensorFile old_file = ParseTensorFile(before).value();
    const TensorFile new_file = ParseTensorFile(after).value();
    EXPECT_TRUE(new_file.tensors == old_file.tensors);
    EXPECT_EQ(std::exchange(old_file.metadata["format_version"], "2"), "1");
    EXPECT_THAT(new_file.metadata, testing::IsSupersetOf(old_file.metadata));
  }
};

TEST_F(Format1Test, BoardModelsGiveTheSameOutputs) {
  for (const std::string game : {"tic_tac_toe", "connect_four", "othello", "breakthrough", "go"}) {
    const std::string stored = Fixture(game + ".safetensors");
    const std::string migrated = SerializeBoardModel(ParseBoardModel(stored).value());
    ExpectToHoldAllOf(stored, migrated);
    const BoardModel model = ParseBoardModel(migrated).value();
    const std::unique_ptr<State> state = model.game->NewState();
    for (int move = 0; move < 3; ++move) {
      std::vector<Action> legal;
      state->LegalActions(legal);
      // In Go, the last action is a pass.
      if (legal.size() > 1) std::erase(legal, model.game->info().num_actions - 1);
      state->Play(legal.back());
    }
    std::vector<float> outputs(EvaluationSize(model.game->info()));
    CpuNetwork(model, Precision::kFp32).Evaluate(std::array<const State*, 1>{state.get()}, outputs);
    EXPECT_THAT(outputs, IsOutputOf(game)) << game;
  }
}

TEST_F(Format1Test, ProfilesGiveTheSameOutputs) {
  const TemporalGame game = MakeTemporalGame("stag_hunt");
  const auto parse = [&](const std::string& bytes) {
    return temporal::ParseProfile(bytes, "stag_hunt", game).value();
  };
  for (const std::string name : {"ippo", "iql", "iql_recurrent"}) {
    const std::string stored = Fixture(name + ".safetensors");
    const std::string migrated = SerializeProfile(parse(stored), game);
    ExpectToHoldAllOf(stored, migrated);
    std::vector<float> outputs;
    for (const temporal::AgentModel& agent : parse(migrated).agents) {
      const auto add = [&](const SmallNetwork& network, const char* output) {
        std::ranges::copy(ThirdOutput(network, output), std::back_inserter(outputs));
      };
      add(agent.network, agent.target ? kActionValuesOutput : kPolicyOutput);
      add(agent.target.value_or(agent.network), agent.target ? kActionValuesOutput : kValueOutput);
    }
    EXPECT_THAT(outputs, IsOutputOf(name)) << name;
  }
}

TEST_F(Format1Test, BrainsGiveTheSameOutputs) {
  for (const coevolution::Side side : coevolution::kSides) {
    const std::string stored =
        side == coevolution::kPredator
            ? Fixture("predator.safetensors")
            : ReadFile(SourcePath("configs/bundles/prey/anchor-0.safetensors")).value();
    const std::string migrated = SerializeBrain(ParseBrain(stored, side).value());
    ExpectToHoldAllOf(stored, migrated);
    EXPECT_THAT(ThirdOutput(ParseBrain(migrated, side).value().brain, kPolicyOutput),
                IsOutputOf(std::string(NameOf(side))));
  }
}

TEST_F(Format1Test, MetadataThatDoesNotFitTheTensorsIsRefused) {
  const auto with = [](const char* key, const char* value) {
    TensorFile file = ParseTensorFile(Fixture("connect_four.safetensors")).value();
    file.metadata[key] = value;
    return ParseBoardModel(SerializeTensorFile(file)).status();
  };
  EXPECT_THAT(with("channels", "17"), IsRefused("has the wrong shape"));
  EXPECT_THAT(with("blocks", "1"), IsRefused("do not fit its network"));
  EXPECT_THAT(with("blocks", "3"), IsRefused("is missing"));
  EXPECT_THAT(with("blocks", "99999"), IsRefused("bad metadata: blocks"));
}

}  // namespace
}  // namespace agon

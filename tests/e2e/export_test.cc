// Taking models out of Agon, with the examples that the manual shows.

#include "nn/safetensors.h"
#include "tests/e2e/model_fixture.h"
#include "tests/support/python.h"

namespace agon {
namespace {

using testing::HasSubstr;

class ExportTest : public ModelsTest {
 protected:
  // `script` gets what each of several models is exported to, and must agree with the fp32 path.
  void ExpectTheSameOutputs(const Words& script, const std::string& file) const {
    Output(Train("trained"));
    for (const auto& [model, positions] :
         {std::pair<std::string, Words>("trained:latest", {"", "4", "4453", "111111", "334455"}),
          {ModelFile("othello"), {"", "f5 d6 c3"}},
          {ModelFile("breakthrough", /*cell_heads=*/true), {"", "b2c3"}},
          {ModelFile("go", /*cell_heads=*/true), {"E5", "E5 pass A1"}}}) {
      Output({"export", model, file, "--force"});
      const Ended python = RunProgram(script + Words{file} + positions);
      ASSERT_THAT(python, Exits(0, ""));
      const std::vector<Json> answers = JsonLines(python.out);
      ASSERT_EQ(answers.size(), positions.size());
      for (size_t i = 0; i < positions.size(); ++i) {
        const Json own = Json::parse(
            Output({"analyze", model, "--fp32", "--simulations=0", "--json"}, positions[i] + "\n"));
        EXPECT_NEAR(answers[i]["value"], own["value"], 1e-4);
        EXPECT_EQ(answers[i]["policy"].size(), own["policy"].size());
        for (const auto& move : own["policy"].items()) {
          EXPECT_NEAR(answers[i]["policy"].at(move.key()), move.value(), 1e-4) << positions[i];
        }
      }
    }
  }
};

TEST_F(ExportTest, AModelOfEachMethodLosesOnlyItsOptimizerAndCanStartARun) {
  for (const std::string config : {"tic_tac_toe", "stag_hunt", "coevolution"}) {
    Output(Train(config, {"calculate_conv=false", "nashconv_auto_resume=false"}, config));
    const std::string file = data_ / (config + ".safetensors");
    Output({"export", config + ":latest", file});
    const std::string stored = ReadFile(data_ / config / "checkpoints/latest.safetensors").value();
    TensorMap expected = ParseTensorFile(stored).value().tensors;
    std::erase_if(expected, [](const auto& item) { return item.first.starts_with("optimizer."); });
    const TensorMap exported = ParseTensorFile(ReadFile(file).value()).value().tensors;
    EXPECT_EQ(exported.size(), expected.size());
    for (const auto& [name, tensor] : expected) EXPECT_EQ(exported.at(name).values, tensor.values);
    Output(
        Train(config + "-again", {"calculate_conv=false", "nashconv_auto_resume=false"}, config) +
        Words{"--init-from", file});
  }
}

TEST_F(ExportTest, NothingIsOverwrittenUnaskedAndDamageIsNotSealedIn) {
  const std::string model = ModelFile();
  const std::string file = data_ / "kept";
  ASSERT_OK(ReplaceFile(file, "mine"));
  EXPECT_THAT(Agon({"export", model, file}), Exits(2, "--force"));
  std::string bytes = ReadFile(model).value();
  bytes[bytes.size() - 4] ^= 1;
  ASSERT_OK(ReplaceFile(data_ / "damaged", bytes));
  EXPECT_THAT(Agon({"export", data_ / "damaged", file, "--force"}), Exits(2, "checksum"));
  EXPECT_EQ(ReadFile(file).value(), "mine");
  Output({"export", model, file, "--force"});
  EXPECT_EQ(Output({"analyze", file}, "4\n"), Output({"analyze", model}, "4\n"));
}

TEST_F(ExportTest, TheLinkedPlayerFindsAWinAndThrowsOnBadInput) {
  const std::string model = ModelFile();
  EXPECT_THAT(RunProgram({"best_move", model, "121212"}).out, HasSubstr("move 1, value 1"));
  EXPECT_THAT(RunProgram({"best_move", model, "1212121"}), Exits(1, "the game is over"));
  EXPECT_THAT(RunProgram({"best_move", model, "9"}), Exits(1, "9"));
  EXPECT_THAT(RunProgram({"best_move", data_ / "absent", ""}), Exits(1, "absent"));
}

TEST_F(ExportTest, PyTorchGivesTheOutputsOfTheFp32Path) {
  const Words script = PythonCommand("examples/python/load_checkpoint.py");
  if (script.empty()) GTEST_SKIP() << kNeedsPython;
  ExpectTheSameOutputs(script, data_ / "exported");
  EXPECT_THAT(RunProgram(script + Words{ModelFile(), "1111111"}), Exits(1, "AgonError: agon: "));
}

TEST_F(ExportTest, OnnxRuntimeGivesTheOutputsOfTheFp32Path) {
  const Words script = PythonCommand("examples/python/run_onnx.py");
  if (script.empty()) GTEST_SKIP() << kNeedsPython;
  ExpectTheSameOutputs(script, data_ / "exported.onnx");
}

}  // namespace
}  // namespace agon

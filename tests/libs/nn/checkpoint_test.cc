#include <cmath>

#include "nn/board_model.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

absl::Status ParseEdited(const std::function<void(TensorFile&)>& edit) {
  TensorFile file = ParseTensorFile(SerializeBoardModel(BusyModel())).value();
  file.metadata.erase("crc32c");
  edit(file);
  return ParseBoardModel(SerializeTensorFile(file)).status();
}

std::string WithHeader(const std::string& header, size_t data_bytes) {
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header +
         std::string(data_bytes, '\0');
}

TEST(Checkpoint, ReadsBackToTheSameBytes) {
  BoardModel model = BusyModel();
  model.optimizer["exp_avg.x"] = Tensor::Filled({2, 3}, 0.5);
  model.activation_scales.assign(model.graph.size() - 1, 0.25);
  model.generation = 7;
  model.steps = 99;
  const std::string bytes = SerializeBoardModel(model);
  const BoardModel loaded = ParseBoardModel(bytes).value();
  EXPECT_EQ(loaded.weights, model.weights);
  EXPECT_EQ(loaded.precision(), Precision::kInt8);
  EXPECT_EQ(SerializeBoardModel(loaded), bytes);
}

TEST(Checkpoint, RefusesANewerFormatAndOtherRulesByName) {
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.metadata["format_version"] = "3"; }),
              Fails(Code::kFailedPrecondition, "format version 3 is newer"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.metadata["rules_version"] = "9"; }),
              Fails(Code::kFailedPrecondition, "version 9 of the rules"));
}

TEST(Checkpoint, RefusesTensorsThatDoNotFit) {
  EXPECT_OK(ParseEdited([](TensorFile&) {}));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.metadata.clear(); }), IsRefused("not an Agon"));
  EXPECT_THAT(
      ParseEdited([](TensorFile& f) { f.tensors["head.norm.bias"] = Tensor::Filled({5}, 0); }),
      IsRefused("has the wrong shape"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.tensors["more"] = Tensor::Filled({5}, 0); }),
              IsRefused("do not use"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.metadata["game"] = "othello"; }),
              IsRefused("does not fit othello"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.tensors["output.bias"].values[0] = NAN; }),
              IsRefused("not finite"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) { f.tensors["stem.norm.running_var"].values[0] = -1; }),
              IsRefused("negative"));
  EXPECT_THAT(ParseEdited([](TensorFile& f) {
                f.tensors["int8.activation_scales"] = Tensor::Filled({2}, 1);
              }),
              IsRefused("scales"));
}

TEST(Checkpoint, NoTruncationOrChangedByteGivesOtherWeights) {
  const BoardModel model = BusyModel("tic_tac_toe");
  const std::string bytes = SerializeBoardModel(model);
  Rng rng(1);
  for (int i = 0; i < 600; ++i) {
    const size_t at = rng.Below(i % 2 == 0 ? 5000 : bytes.size());
    EXPECT_FALSE(ParseBoardModel(bytes.substr(0, at)).ok());
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + rng.Below(255)));
    if (const auto loaded = ParseBoardModel(damaged); loaded.ok()) {
      EXPECT_EQ(loaded->weights, model.weights);
    }
  }
}

TEST(Safetensors, HostileHeadersAreRefusedWithoutLargeAllocations) {
  const auto tensor = [](const std::string& shape, const std::string& offsets) {
    return R"({"dtype":"F32","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
  };
  EXPECT_OK(ParseTensorFile(WithHeader("{\"a\":" + tensor("[1]", "[0,4]") + "}", 4)));
  for (const std::string& header : {
           "{\"a\":" + tensor("[4294967296,4294967296]", "[0,0]") + "}",
           "{\"a\":" + tensor("[1000000000000]", "[0,4000000000000]") + "}",
           "{\"a\":" + tensor("[-1]", "[0,4]") + "}",
           "{\"a\":" + tensor("[1]", "[-4,0]") + "}",
           "{\"a\":" + tensor("[1]", "[0,4]") + ",\"b\":" + tensor("[1]", "[0,4]") + "}",
           std::string(200'000, '[') + std::string(200'000, ']'),
           std::string("{}"),
       }) {
    EXPECT_THAT(ParseTensorFile(WithHeader(header, 4)), IsRefused("safetensors"))
        << header.substr(0, 80);
  }
}

}  // namespace
}  // namespace agon

#include "methods/temporal/profile.h"

#include <cmath>

#include "tests/support/matchers.h"
#include "tests/support/temporal_games.h"

namespace agon::temporal {
namespace {

class ProfileTest : public testing::Test {
 protected:
  absl::StatusOr<Profile> ParseEdited(const std::function<void(TensorFile&)>& edit) const {
    TensorFile file = ParseTensorFile(bytes_).value();
    file.metadata.erase("crc32c");
    edit(file);
    return ParseProfile(SerializeTensorFile(file), "stag_hunt", game_);
  }

  TemporalGame game_ = MakeTemporalGame("stag_hunt");
  std::string bytes_ =
      SerializeProfile(Profile::Untrained("stag_hunt", game_, {Trainer::kIql, 4, true}, 1), game_);
};

TEST_F(ProfileTest, ReadsBackToTheSameBytes) {
  EXPECT_EQ(SerializeProfile(ParseProfile(bytes_, "stag_hunt", game_).value(), game_), bytes_);
}

TEST_F(ProfileTest, RefusesAnotherGameOrMonitorButNotAnotherSpelling) {
  EXPECT_THAT(ParseProfile(bytes_, "coins", MakeTemporalGame("coins")),
              IsRefused("it plays \"stag_hunt\""));
  const std::string same = "P > 0 [true U (X (G !mismatch & both_stag) & both_stag)]";
  EXPECT_OK(ParseProfile(bytes_, "stag_hunt", MakeTemporalGame("stag_hunt", {same, same}, 5)));
  EXPECT_THAT(ParseProfile(bytes_, "stag_hunt",
                           MakeTemporalGame("stag_hunt", {same, "F both_stag & G !mismatch"})),
              IsRefused("agent 1 was trained with the monitor of"));
}

TEST_F(ProfileTest, RefusesNewerVersionsAndMisshapenContent) {
  for (const char* key : {"format_version", "rules_version"}) {
    EXPECT_THAT(ParseEdited([&](TensorFile& file) { file.metadata[key] = "3"; }),
                Fails(Code::kFailedPrecondition, "version 3"));
  }
  for (const auto& [key, value] :
       {std::pair("hidden_units", "5"), std::pair("hidden_units", "99999"),
        std::pair("recurrent", "0"), std::pair("trainer", "ippo"),
        std::pair("agent_0.optimizer_steps", "1"), std::pair("SEED", "x")}) {
    EXPECT_THAT(ParseEdited([&](TensorFile& file) { file.metadata[key] = value; }), IsRefused(""))
        << key;
  }
  EXPECT_THAT(ParseEdited([](TensorFile& file) { file.tensors["more"] = Tensor::Filled({1}, 0); }),
              IsRefused("do not use"));
  EXPECT_THAT(ParseEdited([](TensorFile& file) { file.tensors.begin()->second.values[0] = NAN; }),
              IsRefused("not finite"));
  bytes_.back() ^= 1;
  EXPECT_THAT(ParseProfile(bytes_, "stag_hunt", game_), IsRefused("checksum"));
}

}  // namespace
}  // namespace agon::temporal

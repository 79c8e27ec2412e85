#include "methods/coevolution/bundle.h"

#include <set>

#include "base/sha256.h"
#include "methods/coevolution/stages.h"
#include "methods/coevolution/starting_points.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_dir.h"

namespace agon::coevolution {
namespace {

v1::Bundle::Entry Elite(int seed, bool recurrent = false) {
  v1::Bundle::Entry entry;
  entry.set_id(absl::StrCat("elite-", seed));
  entry.set_source_seed(seed);
  const Brain brain =
      Brain::Untrained(BrainShape::InArena(kPrey, recurrent ? kRecurrent : kMlp), seed);
  entry.set_checkpoint(
      SerializeBrain({brain, {brain.weights, Floats(brain.weights.size()), 5}, 5}));
  return entry;
}

class BundleTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(WriteBundle(bundle_, folder_)); }

  v1::Config ConfigFor(const Words& overrides = {}) const {
    return ParseConfig("coevolution: {prey: {brain: mlp}, bundle: " + folder_.string() + "}",
                       overrides)
        .value();
  }

  void EditManifest(const std::function<void(Json&)>& edit) const {
    Json manifest = Json::parse(ReadFile(folder_ / "manifest.json").value());
    edit(manifest);
    ASSERT_OK(ReplaceFile(folder_ / "manifest.json", Dump(manifest)));
  }

  absl::StatusOr<v1::CoevolutionStartResult> Start(const v1::Config& config, int trial,
                                                   const std::string& model = "") const {
    v1::RunRecord run;
    *run.mutable_config() = config;
    run.set_packed_files("bundle");
    if (!model.empty()) run.set_initial_model("model");
    AGON_ASSIGN_OR_RETURN(
        const TaskOutput output,
        MakeStartingPoints(
            *Unpack<v1::CoevolutionStartTask>(StartTask(Arm::Main({run, trial}, {}), {}).payload()),
            [&](const std::string& name) {
              return name == "model" ? model : bundle_.SerializeAsString();
            }));
    return Unpack<v1::CoevolutionStartResult>(output.payload);
  }

  TempDir parent_;
  Path folder_ = parent_ / "bundle";
  v1::Bundle bundle_ = Curate({Elite(45), Elite(42), Elite(46), Elite(43), Elite(44)}, 2).value();
};

TEST_F(BundleTest, ReadsBackWithoutOptimisersAndIsNeverOverwritten) {
  EXPECT_TRUE(ReadBundle(folder_)->SerializeAsString() == bundle_.SerializeAsString());
  EXPECT_EQ(bundle_.held_out(0).id(), "elite-45");
  EXPECT_EQ(ParseBrain(bundle_.anchors(0).checkpoint(), kPrey)->adam.steps, 0);
  EXPECT_THAT(WriteBundle(bundle_, folder_), Fails(Code::kAlreadyExists, "exists already"));
}

TEST_F(BundleTest, AFailedWriteLeavesNothing) {
  bundle_.mutable_held_out(1)->set_checkpoint("junk");
  EXPECT_FALSE(WriteBundle(bundle_, parent_ / "other").ok());
  EXPECT_THAT(Entries(parent_.path()), ElementsAre(folder_));
}

TEST_F(BundleTest, EveryFaultIsListedInOneMessage) {
  ASSERT_OK(RemoveAll(folder_ / "anchor-0.safetensors"));
  ASSERT_OK(
      ReplaceFile(folder_ / "anchor-1.safetensors", "version https://git-lfs.example/spec/v1"));
  ASSERT_OK(ReplaceFile(folder_ / "anchor-2.safetensors", Elite(1).checkpoint()));
  EditManifest([](Json& manifest) {
    manifest["entries"][3]["signature"] = "predator_prey/0";
    manifest["entries"][4]["file"] = "../elsewhere";
    manifest["entries"].push_back({{"id", "partial"}});
    manifest["entries"].push_back({{"source_seed", 1e30}});
  });
  EXPECT_THAT(
      ReadBundle(folder_),
      AllOf(IsRefused("anchor-0.safetensors"), IsRefused("only a Git LFS pointer"),
            IsRefused("does not match its checksum"), IsRefused("its signature should be"),
            IsRefused("a plain name"), IsRefused("entry 5: "), IsRefused("entry 6: source_seed")));
  EditManifest([](Json& manifest) { manifest["format_version"] = 2; });
  EXPECT_THAT(ReadBundle(folder_), IsRefused("upgrade Agon"));
  EXPECT_THAT(ReadBundle(parent_ / "none"), IsRefused("none/manifest.json"));
}

TEST_F(BundleTest, AMangledManifestIsReadOrRefused) {
  const std::string sound = ReadFile(folder_ / "manifest.json").value();
  Rng rng(1);
  int refused = 0;
  for (int round = 0; round < 100; ++round) {
    std::string text = sound;
    text.replace(rng.Below(text.size()), rng.Below(9), 1, static_cast<char>(rng.Below(256)));
    ASSERT_OK(ReplaceFile(folder_ / "manifest.json", text));
    const absl::Status status = ReadBundle(folder_).status();
    if (status.ok()) continue;
    EXPECT_THAT(status, IsRefused("cannot use the bundle"));
    ++refused;
  }
  EXPECT_GT(refused, 50);
}

TEST_F(BundleTest, NoEntryMayRepeatAnotherOrHaveAnotherShape) {
  EXPECT_THAT(Curate({Elite(1), Elite(1)}, 1),
              AllOf(IsRefused("same weights"), IsRefused("the same seed")));
  EXPECT_THAT(Curate({Elite(1), Elite(2, true)}, 1), IsRefused("kind of brain differs"));
  EditManifest([](Json& manifest) {
    manifest["entries"].push_back(manifest["entries"][0]);
    manifest["entries"].back()["role"] = "held_out";
  });
  EXPECT_THAT(ReadBundle(folder_), IsRefused("same weights as \"elite-42\""));
}

TEST_F(BundleTest, AllSeedsAreCheckedBeforeARunStarts) {
  EXPECT_OK(CheckServes(bundle_, ConfigFor({"num_runs=3"})));
  EXPECT_THAT(CheckServes(bundle_, ConfigFor({"num_runs=4", "coevolution.prey.brain=recurrent"})),
              AllOf(IsRefused("an anchor of its own"), IsRefused("its prey is mlp")));
  bundle_.clear_held_out();
  EXPECT_THAT(CheckServes(bundle_, ConfigFor()), IsRefused("no held-out prey"));
  EXPECT_THAT(AllMethods().For(ConfigFor()).value()->CheckFiles(ConfigFor(), ""),
              IsRefused("no bundle came with the run"));
}

TEST_F(BundleTest, EachSeedStartsFromItsOwnAnchorAndNeverMeetsItHeldOut) {
  for (int trial = 0; trial < 3; ++trial) {
    const v1::CoevolutionStartResult start = Start(ConfigFor({"num_runs=3"}), trial).value();
    EXPECT_EQ(start.sides(kPrey).origin(), absl::StrCat("anchor elite-", 42 + trial));
    EXPECT_EQ(start.sides(kPrey).start(), Sha256::Of(bundle_.anchors(trial).checkpoint()));
    EXPECT_THAT(start.held_out(), SizeIs(2));  // Not padded to four.
  }
  EXPECT_THAT((std::set{&AnchorFor(bundle_, 0), &AnchorFor(bundle_, 1), &AnchorFor(bundle_, 2)}),
              SizeIs(3));
  EXPECT_EQ(AnchorFor(*Curate({Elite(2), Elite(4), Elite(6)}, 0), 4).source_seed(), 4);
  EXPECT_THAT(Start(ConfigFor(), 0, Elite(45).checkpoint())->held_out(),
              ElementsAre(Sha256::Of(bundle_.held_out(1).checkpoint())));
}

TEST_F(BundleTest, ImitationThatFallsShortFailsAndAColdPredatorHasAStandIn) {
  EXPECT_THAT(Start(ConfigFor({"coevolution.predator.pretrain_max_batches=50"}), 0),
              Fails(Code::kOutOfRange, "after 50 batches"));
  const auto cold = Start(ConfigFor({"coevolution.predator.start=cold_start"}), 0).value();
  EXPECT_EQ(cold.sides(kPredator).origin(), "random");
  EXPECT_THAT(cold.sides(kPredator).evolution().search().mean(), IsEmpty());
}

TEST_F(BundleTest, PredatorWeightsAreRefusedForTheHeuristic) {
  const v1::Config config = ConfigFor({"coevolution.predator.brain=heuristic"});
  EXPECT_THAT(AllMethods().For(config).value()->CheckModel(
                  config, SerializeBrain({Brain::Zeros(BrainShape::InArena(kPredator, kMlp))})),
              IsRefused("coevolution.predator.brain is heuristic"));
}

TEST_F(BundleTest, ARelativePathStartsAtTheConfigOrAtTheWorkingDirectoryForAnOverride) {
  ASSERT_OK(ReplaceFile(parent_ / "mine.yaml", "coevolution: {bundle: bundle}"));
  ConfigBuilder builder;
  builder.ReadFile(parent_ / "mine.yaml");
  EXPECT_EQ(AllMethods().Resolve(builder)->coevolution().bundle(), canonical(folder_));
  builder.Override("coevolution.bundle=other");
  EXPECT_EQ(AllMethods().Resolve(builder)->coevolution().bundle(),
            std::filesystem::current_path() / "other");
}

}  // namespace
}  // namespace agon::coevolution

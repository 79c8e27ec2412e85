// The choice of device and `agon doctor`, on a machine whose NVIDIA driver is a fake.

#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using testing::HasSubstr;

constexpr const char* kFakeDriver = "LD_LIBRARY_PATH=" AGON_FAKE_DRIVER_DIR;

class DeviceTest : public CliTest {
 protected:
  // `gpus` is the fake driver's setting.
  Ended WithGpus(const std::string& gpus, const Words& words) const {
    return RunProgram(
        Words{"/usr/bin/env", kFakeDriver, "FAKE_GPUS=" + gpus, agon_, "--data-dir", data_.path()} +
        words);
  }

  // Uses a copy of agon whose learner claims that every GPU works.
  void PassEveryTrial() {
    const Path built(AGON_PROGRAM_DIR);
    ASSERT_OK(CreateDirectories(copy_ / "bin"));
    agon_ = copy_ / "bin/agon";
    copy_file(built / "agon", agon_);
    for (const char* name : {"agon-coordinator", "agon-replay-store", "agon-self-play-worker"}) {
      create_symlink(built / name, copy_ / "bin" / name);
    }
    const Path learner = copy_ / "bin/agon-learner";
    ASSERT_OK(ReplaceFile(learner,
                          "#!/bin/sh\n[ $1 = --try-device ] && echo {} && exit\n"
                          "exec '" AGON_PROGRAM_DIR "/agon-learner' \"$@\"\n"));
    permissions(learner, std::filesystem::perms::owner_all);
  }

  Words Logs(const std::string& run_id) const {
    Words names;
    for (const Path& log : Entries(data_ / run_id / "logs")) names.push_back(log.stem());
    return names;
  }

  TempDir copy_;
  Path agon_ = Path(AGON_PROGRAM_DIR) / "agon";
};

TEST_F(DeviceTest, AutoTrainsOnTheCpuAndSaysWhyAndCudaFailsAtOnce) {
  Output(Train("plain", {"device=cpu"}));
  for (const auto& [gpus, cause] :
       {std::pair("2", "cuda:1 (Old Card, compute capability 3.3, driver for CUDA 12.4) does not"),
        std::pair("broken", "NVIDIA's driver fails in cuInit: driver mismatch")}) {
    const Ended trained = WithGpus(gpus, Train(gpus));
    EXPECT_THAT(trained, AllOf(Exits(0, "using the CPU, since"), Exits(0, cause)));
    EXPECT_EQ(Checkpoints(gpus), Checkpoints("plain"));
    EXPECT_THAT(Status(gpus)["not_reproducible"], IsEmpty());

    EXPECT_THAT(WithGpus(gpus, Train("refused", {"device=cuda"})), Exits(2, cause));
    EXPECT_FALSE(Exists(data_ / "refused"));
  }
}

TEST_F(DeviceTest, NothingIsSaidOfGpusIfThereAreNoneOrTheRunWouldNotUseOne) {
  for (const Ended& trained :
       {WithGpus("0", Train("none")), WithGpus("broken", Train("cpu", {"device=cpu"})),
        WithGpus("broken", Train("evolved", {}, "coevolution"))}) {
    EXPECT_THAT(trained, Exits(0, ""));
    EXPECT_THAT(trained.err, Not(HasSubstr("driver")));
  }
}

TEST_F(DeviceTest, ALocalRunHasAWorkerForEachGpuAndALearnerForEachThatASeedCanUse) {
  ASSERT_NO_FATAL_FAILURE(PassEveryTrial());
  EXPECT_THAT(WithGpus("3", Train("run", {"num_runs=2"})), Exits(0, "using cuda:2, Old Card"));
  EXPECT_THAT(Logs("run"),
              testing::UnorderedElementsAre("coordinator", "replay-store", "learner", "learner-2",
                                            "worker-1", "worker-2", "worker-3"));
}

TEST_F(DeviceTest, ARunStopsWithTheCauseIfItsAgentsCannotUseTheGpuAfterAll) {
  ASSERT_NO_FATAL_FAILURE(PassEveryTrial());
  EXPECT_THAT(WithGpus("1", Train("run", {"device=cuda"})),
              AllOf(Exits(1, "keeps exiting"), Exits(1, "cuda:0 (Old Card")));
}

TEST_F(DeviceTest, TheDeviceOfARunCannotChangeUnderItsDaemons) {
  ASSERT_NO_FATAL_FAILURE(PassEveryTrial());
  const Program launcher(Command(TrainForever("run")));
  ASSERT_TRUE(WaitForStages("run", 1));
  Output({"pause", "run"});
  EXPECT_THAT(WithGpus("1", {"resume", "run", "--set", "device=cuda"}),
              Exits(2, "stop its launcher first"));
}

TEST_F(DeviceTest, TheDoctorGivesEachGpusOutcome) {
  const Json found = Json::parse(WithGpus("2", {"doctor", "--json"}).out);
  EXPECT_EQ(found["device"], "cpu");
  EXPECT_EQ(found["driver"]["cuda_version"], "12.4");
  EXPECT_EQ(found["libtorch"]["works"], true);
  EXPECT_TRUE(Exists(found["libtorch"]["file"].get<std::string>()));
  const bool avx2 = absl::StrContains(ReadFile("/proc/cpuinfo").value(), " avx2 ");
  EXPECT_EQ(std::ranges::count(found["cpu"]["instructions"], "avx2"), avx2 ? 1 : 0);
  ASSERT_THAT(found["gpus"], SizeIs(2));
  EXPECT_EQ(found["gpus"][1]["works"], false);
  const std::string error = found["gpus"][1]["error"];
  EXPECT_THAT(WithGpus("2", {"doctor"}).out,
              AllOf(HasSubstr("auto uses the CPU"), HasSubstr("2048 MiB"), HasSubstr(error)));
  EXPECT_THAT(WithGpus("0", {"doctor"}).out, HasSubstr("shows no GPU"));
}

}  // namespace
}  // namespace agon

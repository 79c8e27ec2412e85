#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include <csignal>

#include "tests/e2e/cli_fixture.h"

namespace agon {
namespace {

class FullDiskTest : public CliTest {
 protected:
  // The mount is private to this process and its children.
  void SetUp() override {
    if (unshare(CLONE_NEWNS) != 0 ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("tmpfs", data_.path().c_str(), "tmpfs", 0, "size=100m") != 0) {
      GTEST_SKIP() << "mounting a small disk needs root";
    }
  }
  void TearDown() override { umount2(data_.path().c_str(), MNT_DETACH); }

  void FillTheDisk() const {
    const File filler = File::Open(data_ / "filler", O_WRONLY | O_CREAT).value();
    while (filler.Write(std::string(1 << 20, 'x')).ok()) {
    }
  }
};

TEST_F(FullDiskTest, ARunPausesWithTheReasonAndContinuesWhenThereIsRoom) {
  const Words config = {"alphazero.generations=30", "checkpoint_every=0"};
  Output(Train("calm", config));

  auto launcher = std::make_unique<Program>(Command(Train("run", config)));
  for (const bool restart : {false, true}) {
    ASSERT_TRUE(WaitForStages("run", Stages("run") + 2));
    FillTheDisk();
    if (restart) {
      // The store must come back, and say why it waits, without a byte to spare.
      kill(ChildrenOf(launcher->process().pid()).find("agon-replay-store")->second, SIGKILL);
      ASSERT_TRUE(Eventually([&] { return absl::StrContains(launcher->err(), "restarting"); }));
    }
    ASSERT_TRUE(Eventually([&] { return Status("run")["state"] == "paused"; })) << launcher->err();
    EXPECT_THAT(Status("run")["reason"].get<std::string>(), HasSubstr("the disk is full"));
    ASSERT_OK(RemoveAll(data_ / "filler"));
  }
  EXPECT_THAT(launcher->Wait(), Exits(0, ""));
  EXPECT_EQ(Checkpoints("run"), Checkpoints("calm"));
  Output({"verify", "run"});
}

TEST_F(FullDiskTest, ARunIsPrunedWithoutAByteToSpare) {
  Output(Train("run", {"alphazero.generations=30"}));
  const uint64_t before = DiskUsage(data_ / "run");
  FillTheDisk();
  EXPECT_THAT(Output({"prune", "run", "--yes"}), Not(HasSubstr("pruned 0 ")));
  EXPECT_LT(DiskUsage(data_ / "run"), before);
  Output({"verify", "run"});
}

}  // namespace
}  // namespace agon

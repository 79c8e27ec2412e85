// What a live store does when a run's directory is moved, or a back-up is put in its place.

#include "base/sha256.h"
#include "base/stop.h"
#include "store/local_store.h"
#include "tests/support/matchers.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class DisplacementTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(run_.Create());
    ASSERT_OK(run_.PlayStage(5, {AppendView("metrics", "one\n")}));
  }

  void Restart(const std::string& only_run = "") {
    store_.reset();
    store_ = std::make_unique<LocalStore>(
        LocalStore::Options{.data_dir = data_.path(), .only_run = only_run});
    run_.Use(*store_);
  }

  // Overwrites files in place, as cp does.
  static void CopyTree(const Path& from, const Path& to) {
    using std::filesystem::copy_options;
    copy(from, to, copy_options::recursive | copy_options::overwrite_existing);
  }

  static std::map<Path, std::string> Hashes(const Path& folder) {
    std::map<Path, std::string> hashes;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file())
        hashes[entry.path()] = Sha256::Of(ReadFile(entry.path()).value());
    }
    return hashes;
  }

  void ExpectSound(const std::string& run_id, size_t games) {
    const RunWriter run(*store_, run_id);
    EXPECT_THAT(run.GameIds(), SizeIs(games)) << run_id;
    EXPECT_THAT(run.Problems(), IsEmpty()) << run_id;
  }

  // Leaves the store open on a run that is two stages past the back-up.
  void BackUpAndGoOn(const std::string& only_run = "") {
    Restart(only_run);
    CopyTree(data_ / "run", backup_ / "run");
    ASSERT_OK(run_.PlayStage(5, {AppendView("metrics", "two\n")}));
    Restart(only_run);
    ASSERT_OK(run_.PlayStage(5, {AppendView("metrics", "three\n")}));
  }

  TempDir data_;
  TempDir backup_;
  std::unique_ptr<LocalStore> store_ =
      std::make_unique<LocalStore>(LocalStore::Options{.data_dir = data_.path()});
  RunWriter run_{*store_, "run"};
};

TEST_F(DisplacementTest, AMovedRunStaysSoundAndItsIdIsFree) {
  ASSERT_OK(Rename(data_ / "run", data_ / "moved"));
  EXPECT_THAT(store_->GetRun("run"), Fails(Code::kNotFound, "no run"));
  ASSERT_OK(run_.Create());
  ASSERT_OK(run_.PlayStage(2));
  ASSERT_OK(RunWriter(*store_, "moved").PlayStage(5));
  Restart();
  ExpectSound("run", 4);
  ExpectSound("moved", 20);
}

TEST_F(DisplacementTest, AStoreThatStopsWritesNothingIntoTheFolderThatTookTheName) {
  ASSERT_NO_FATAL_FAILURE(BackUpAndGoOn());
  ASSERT_OK(Rename(data_ / "run", data_ / "moved"));
  CopyTree(backup_ / "run", data_ / "run");
  const auto before = Hashes(data_ / "run");
  Restart();
  EXPECT_EQ(Hashes(data_ / "run"), before);
  ExpectSound("run", 10);
  ExpectSound("moved", 30);
}

TEST_F(DisplacementTest, ABackUpTakesOverHoweverItIsPutInPlace) {
  for (const char* removed : {"run", "run/store", "nothing"}) {
    for (const bool stop_at_once : {false, true}) {
      SCOPED_TRACE(absl::StrCat(removed, " ", stop_at_once));
      ASSERT_NO_FATAL_FAILURE(BackUpAndGoOn());
      ASSERT_OK(RemoveAll(data_ / removed));
      CopyTree(backup_ / "run", data_ / "run");
      ASSERT_OK(RemoveAll(backup_ / "run"));
      if (stop_at_once) Restart();
      ExpectSound("run", 10);
      Restart();
      ExpectSound("run", 10);
      EXPECT_EQ(ReadFile(data_ / "run/metrics").value(), "one\n");
    }
  }
}

TEST_F(DisplacementTest, TheStoreOfOneRunNeverTakesUpAnother) {
  ASSERT_NO_FATAL_FAILURE(BackUpAndGoOn("run"));
  ASSERT_OK(RemoveAll(data_ / "run"));
  CopyTree(backup_ / "run", data_ / "run");
  EXPECT_THAT(store_->GetRun("run"), Fails(Code::kNotFound, "moved, removed or replaced"));
  EXPECT_OK(LocalStore({.data_dir = data_.path()}).GetRun("run"));
}

TEST_F(DisplacementTest, DescriptorsDoNotGrowWithFinishedRuns) {
  auto finish = ForRun<v1::UpdateRunRequest>("run");
  *finish.mutable_run() = store_->GetRun("run").value().run();
  finish.mutable_run()->set_revision(2);
  finish.mutable_run()->set_state(v1::RUN_STATE_FINISHED);
  ASSERT_OK(store_->UpdateRun(finish));
  Restart();
  const auto descriptors_with = [&](int runs) {
    for (int i = 0; i < runs; ++i) {
      const std::string run_id = absl::StrCat("copy-", i);
      if (!Exists(data_ / run_id)) CopyTree(data_ / "run", data_ / run_id);
      EXPECT_OK(store_->GetRun(run_id));
    }
    const v1::ListRunsResponse listing = store_->ListRuns().value();
    EXPECT_EQ(std::ranges::count(listing.runs(), v1::RUN_STATE_FINISHED,
                                 &v1::ListRunsResponse::Entry::state),
              runs + 1);
    return Entries("/proc/self/fd").size();
  };
  const size_t with_few = descriptors_with(10);
  EXPECT_LT(descriptors_with(50), with_few + 20);
}

TEST_F(DisplacementTest, AFolderThatIsNoRunIsNamedAsSuch) {
  ASSERT_OK(CreateDirectories(data_ / "mine"));
  ASSERT_OK(ReplaceFile(data_ / "mine/train.log", "text"));
  EXPECT_THAT(RunWriter(*store_, "mine").Create(),
              Fails(Code::kAlreadyExists, "is not a run, but a folder that holds \"train.log\""));
}

TEST_F(DisplacementTest, TheDraftOfAKilledCopyIsSweptButALiveOneIsNot) {
  const Path scratch = data_ / kScratchFolder;
  const auto live = Draft::Begin(scratch).value();
  for (const Path& draft : {live->path(), scratch / "dead"}) ASSERT_OK(CreateDirectories(draft));
  ASSERT_OK(ReplaceFile(scratch / "dead.lock", ""));
  store_->Maintain(SteadyNow());
  EXPECT_THAT(Entries(scratch), ElementsAre(live->path(), live->path().string() + ".lock"));
}

}  // namespace
}  // namespace agon

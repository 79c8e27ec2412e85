// What the store makes of a run directory that was torn, damaged, moved or left by a crash.

#include <csignal>
#include <numeric>
#include <thread>

#include "absl/time/clock.h"
#include "base/runtime.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "store/database.h"
#include "store/local_store.h"
#include "store/remote_store.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

namespace fs = std::filesystem;

class RecoveryTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(run_.Create());
    model_ = store_->Upload("run", "weights").value();
    ASSERT_OK(run_.PlayStage(5, {AppendView("metrics", "one\n"), LinkView("models/best", model_)}));
    ASSERT_OK(run_.PlayStage(5, {AppendView("metrics", "two\n"), ReplaceView("result", "done")}));
    // A copy made while the run is open is what a crash would leave.
    fs::copy(data_ / "run", data_ / ".crashed", fs::copy_options::recursive);
    store_.reset();
    ASSERT_OK(RemoveAll(data_ / "run"));
    ASSERT_OK(Rename(data_ / ".crashed", data_ / "run"));
  }

  LocalStore& Reopen(bool read_only = false) {
    store_.reset();
    store_ = std::make_unique<LocalStore>(
        LocalStore::Options{.data_dir = data_.path(), .read_only = read_only});
    run_.Use(*store_);
    return *store_;
  }

  static void Damage(const Path& file, size_t at) {
    std::string bytes = ReadFile(file).value();
    bytes.at(at) ^= 0x55;
    ASSERT_OK(ReplaceFile(file, bytes));
  }

  Path StoreFile(std::string_view extension) const {
    for (const Path& path : Entries(data_ / "run/store")) {
      if (path.extension() == extension && fs::file_size(path) > 0) return path;
    }
    return {};
  }

  // Every file but RocksDB's own diagnostics, which each attempt to open rewrites.
  std::map<Path, std::string> Contents() const {
    std::map<Path, std::string> hashes;
    for (const auto& entry : fs::recursive_directory_iterator(data_.path())) {
      if (entry.is_regular_file() && !entry.path().filename().native().starts_with("LOG")) {
        hashes[entry.path()] = Sha256::Of(ReadFile(entry.path()).value());
      }
    }
    return hashes;
  }

  TempDir data_;
  std::unique_ptr<LocalStore> store_ =
      std::make_unique<LocalStore>(LocalStore::Options{.data_dir = data_.path()});
  RunWriter run_{*store_, "run"};
  std::string model_;
};

// While it lives, only RocksDB can write.
class FullForViews final : public Runtime {
 public:
  FullForViews() { Replace(this); }
  ~FullForViews() override { Replace(nullptr); }
  int BeforeWrite() override { return ENOSPC; }
};

TEST_F(RecoveryTest, ViewsThatAFullDiskKeptFromBeingWrittenOrMendedFollowWithoutAnotherCommit) {
  const auto expect_after_upkeep = [&](const std::string& view, const std::string& content) {
    EXPECT_NE(ReadFile(data_ / "run" / view).value_or(""), content);
    store_->Maintain(SteadyNow());
    EXPECT_EQ(ReadFile(data_ / "run" / view).value_or(""), content);
  };
  fs::resize_file(data_ / "run/metrics", 2);
  {
    const FullForViews full;
    ASSERT_OK(Reopen().GetRun("run"));
  }
  expect_after_upkeep("metrics", "one\ntwo\n");
  {
    const FullForViews full;
    ASSERT_OK(run_.PlayStage(5, {ReplaceView("result", "last")}));
  }
  expect_after_upkeep("result", "last");
}

TEST_F(RecoveryTest, TornViewsAreReportedAndThenRewritten) {
  for (const std::string& torn : Words{"", "one\ntw", "one\ntwo\nthr", std::string(8, '\0')}) {
    for (const char* view : {"metrics", "result"})
      ASSERT_OK(ReplaceFile(data_ / "run" / view, torn));
    ASSERT_OK(RemoveAll(data_ / "run/models"));
    EXPECT_EQ(Reopen(/*read_only=*/true).ReadView("run", "metrics").value(), "one\ntwo\n");
    EXPECT_THAT(run_.Problems(), SizeIs(3));
    Reopen();
    EXPECT_THAT(run_.Problems(), IsEmpty());
    EXPECT_EQ(ReadFile(data_ / "run/metrics").value(), "one\ntwo\n");
    EXPECT_EQ(ReadFile(data_ / "run/result").value(), "done");
    EXPECT_EQ(ReadFile(data_ / "run/models/best").value(), "weights");
  }
}

TEST_F(RecoveryTest, AViewDeletedWhileTheRunIsOpenComesBackWhole) {
  ASSERT_OK(Reopen().GetRun("run"));
  ASSERT_OK(RemoveAll(data_ / "run/metrics"));
  ASSERT_OK(run_.PlayStage(1, {AppendView("metrics", "three\n")}));
  EXPECT_EQ(ReadFile(data_ / "run/metrics").value(), "one\ntwo\nthree\n");
}

TEST_F(RecoveryTest, ADamagedArtifactIsNamedAndASoundCopyIsKept) {
  const Path artifact = data_ / "run/artifacts" / model_;
  Damage(artifact, 0);
  EXPECT_THAT(Reopen().Download("run", model_), Fails(Code::kDataLoss, artifact.string()));
  EXPECT_THAT(run_.Problems(), ElementsAre(HasSubstr(artifact.string())));
  EXPECT_EQ(ReadFile(data_ / "run/models/best").value(), "weights");
}

TEST_F(RecoveryTest, DamageIsFoundInAnArtifactThatHasBeenReadBefore) {
  const Path artifact = data_ / "run/artifacts" / model_;
  Store& store = Reopen();
  for (int read = 0; read < 2; ++read) EXPECT_EQ(store.Download("run", model_).value(), "weights");
  Damage(artifact, 0);
  EXPECT_THAT(store.Download("run", model_), Fails(Code::kDataLoss, artifact.string()));
}

TEST_F(RecoveryTest, DamageInTheLogOfCommitsNeverRollsTheRunBack) {
  Damage(StoreFile(".log"), 2000);
  const auto before = Contents();
  EXPECT_THAT(Reopen().GetRun("run"), Fails(Code::kDataLoss, "run/store is damaged"));
  EXPECT_THAT(store_->ListRuns().value().runs(0).error(), HasSubstr("damaged"));
  EXPECT_EQ(Contents(), before);
}

TEST_F(RecoveryTest, ALogThatIsCutShortRollsTheRunBackOnlyOnRequest) {
  fs::resize_file(StoreFile(".log"), fs::file_size(StoreFile(".log")) / 2);
  const Path witness = data_ / "run/store/AGON_COMMITTED";
  EXPECT_THAT(Reopen().GetRun("run"), Fails(Code::kDataLoss, "delete " + witness.string()));
  ASSERT_OK(RemoveAll(witness));
  Reopen();
  EXPECT_THAT(run_.GameIds(), SizeIs(testing::Lt(20)));
  EXPECT_THAT(run_.Problems(), IsEmpty());
}

TEST_F(RecoveryTest, WhateverAPowerCutLeavesAfterTheLastCommitIsDropped) {
  const Path log = StoreFile(".log");
  const std::string committed = ReadFile(log).value();
  for (const std::string& tail :
       {std::string(4096, '\0'), committed.substr(0, 30) + std::string(4066, '\0'),
        std::string(100, '\0') + committed.substr(0, 3000)}) {
    ASSERT_OK(ReplaceFile(log, committed + tail));
    Reopen(/*read_only=*/true);
    EXPECT_THAT(run_.GameIds(), SizeIs(20));
  }
  Reopen();
  ASSERT_OK(run_.PlayStage(5));
  Reopen();
  EXPECT_THAT(run_.GameIds(), SizeIs(30));
}

TEST_F(RecoveryTest, AnEmptiedWitnessDoesNotHideAnEmptiedLog) {
  fs::resize_file(StoreFile(".log"), 0);
  for (const std::string& text : {std::string(), std::string(60, '\0'), std::string("000000")}) {
    ASSERT_OK(ReplaceFile(data_ / "run/store/AGON_COMMITTED", text));
    EXPECT_THAT(Reopen().GetRun("run"),
                Fails(Code::kDataLoss, (data_ / "run/store/AGON_COMMITTED").string()));
  }
}

TEST_F(RecoveryTest, AReaderKeepsEveryTableThatAWriterThenDeletes) {
  const Path path = data_ / "tables";
  const DatabaseResources resources(32 << 20);
  // Each closing leaves a table. Their keys do not overlap, so RocksDB does not merge them.
  for (int table = 0; table < 40; ++table) {
    WriteBatch batch;
    batch.Put("key/" + KeyNumber(table), "value");
    ASSERT_OK(Database::Open(path, table == 0 ? OpenMode::kCreate : OpenMode::kWrite, resources)
                  .value()
                  ->Write(batch));
  }
  const auto reader = Database::Open(path, OpenMode::kRead, resources).value();
  ASSERT_GT(std::ranges::count(Entries(path), ".sst", &Path::extension), 16);
  ASSERT_OK(Database::Open(path, OpenMode::kWrite, resources).value()->Compact());
  int keys = 0;
  EXPECT_OK(reader->Scan("key/", "", [&](auto, auto) { return ++keys > 0; }));
  EXPECT_EQ(keys, 40);
}

TEST_F(RecoveryTest, AfterACleanStopTheLogHoldsNothing) {
  Reopen();
  ASSERT_OK(run_.PlayStage(5));
  store_.reset();
  EXPECT_EQ(StoreFile(".log"), Path());
}

TEST_F(RecoveryTest, AMissingFileIsNamedAndNothingIsDeleted) {
  for (const Path& file :
       {StoreFile(".log"), data_ / "run/store/CURRENT", data_ / "run/store/AGON_FORMAT"}) {
    ASSERT_OK(Rename(file, data_ / "aside"));
    const auto before = Contents();
    EXPECT_THAT(Reopen().GetRun("run"), Fails(Code::kDataLoss, "run/store")) << file;
    EXPECT_EQ(Contents(), before);
    ASSERT_OK(Rename(data_ / "aside", file));
  }
  Reopen();
  EXPECT_THAT(run_.GameIds(), SizeIs(20));
}

TEST_F(RecoveryTest, ANewerFormatIsRefusedByName) {
  ASSERT_OK(ReplaceFile(data_ / "run/store/AGON_FORMAT", "2\n"));
  EXPECT_THAT(Reopen().GetRun("run"), Fails(Code::kFailedPrecondition, "format version 2"));
}

TEST_F(RecoveryTest, CheckingFindsALostRecordAndALostIndexEntry) {
  for (const auto& [prefix, problem] :
       {std::pair("index/", "indexes disagree"), {"game/", "game 0 is missing"}}) {
    store_.reset();
    auto db =
        Database::Open(data_ / "run/store", OpenMode::kWrite, DatabaseResources(1 << 24)).value();
    WriteBatch batch;
    ASSERT_OK(
        db->Scan(prefix, "", [&](std::string_view key, auto) { return !batch.Delete(key).ok(); }));
    ASSERT_OK(db->Write(batch));
    db.reset();
    Reopen();
    EXPECT_THAT(run_.Problems(), ElementsAre(HasSubstr(problem)));
  }
}

TEST_F(RecoveryTest, ASecondWriterIsRefusedButAReaderIsNot) {
  LocalStore first({.data_dir = data_.path()});
  ASSERT_OK(first.GetRun("run"));
  EXPECT_THAT(Reopen().GetRun("run"), Fails(Code::kUnavailable, "in use by another process"));
  EXPECT_OK(Reopen(/*read_only=*/true).GetRun("run"));
}

TEST_F(RecoveryTest, AWriterThatReplacesFilesIsNeverTakenForDamage) {
  const Path path = data_ / "run/store";
  const DatabaseResources resources(32 << 20);
  std::atomic<bool> writing = true;
  const std::jthread writer([&] {
    // Opening and closing both replace the log.
    for (int round = 0; round < 40; ++round) {
      const auto db = Database::Open(path, OpenMode::kWrite, resources);
      WriteBatch batch;
      batch.Put("round", KeyNumber(round));
      EXPECT_OK(db.ok() ? (*db)->Write(batch) : db.status());
    }
    writing = false;
  });
  do {
    const absl::Status status = Database::Open(path, OpenMode::kRead, resources).status();
    ASSERT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
  } while (writing);
}

TEST_F(RecoveryTest, ACopyUnderAnotherNameGoesOn) {
  fs::copy(data_ / "run", data_ / "copy", fs::copy_options::recursive);
  ASSERT_OK(RemoveAll(data_ / "run"));
  const RunWriter copy(Reopen(), "copy");
  ASSERT_OK(copy.PlayStage(5));
  EXPECT_THAT(copy.GameIds(), SizeIs(30));
  EXPECT_THAT(copy.Problems(), IsEmpty());
}

TEST_F(RecoveryTest, EveryAcknowledgedGameSurvivesSigkillExactlyOnce) {
  Rng rng(1);
  int64_t acknowledged = 20;
  for (int round = 0; round < 8; ++round) {
    Program daemon({"agon-replay-store", "--listen=127.0.0.1:0", "--data-dir", data_.path()});
    RemoteStore store(Peer("the store", daemon.Address()));
    run_.Use(store);
    const std::vector<int64_t> ids = run_.GameIds();
    ASSERT_GE(std::ssize(ids), acknowledged);
    std::vector<int64_t> expected(ids.size());
    std::iota(expected.begin(), expected.end(), 0);
    ASSERT_EQ(ids, expected);
    ASSERT_EQ(ids.size() % 50, 20) << "a commit was split";
    ASSERT_THAT(run_.Problems(), IsEmpty());

    const std::jthread killer([&, delay = rng.Below(150)] {
      absl::SleepFor(absl::Milliseconds(delay));
      daemon.process().Signal(SIGKILL);
    });
    const auto write_until_killed = [&]() -> absl::Status {
      while (true) {
        const v1::TrialRecord trial = run_.Trial().record();
        for (const int index : {0, 1}) {
          const int64_t first = trial.games() + int64_t{50} * index;
          AGON_RETURN_IF_ERROR(
              store.CommitResult(run_.Result(trial.stage(), index, first, 50)).status());
          acknowledged = std::max(acknowledged, first + 50);
        }
        AGON_RETURN_IF_ERROR(run_.PlayStage(50, {AppendView("metrics", "row\n")}));
      }
    };
    EXPECT_THAT(CatchExceptions(write_until_killed).message(), HasSubstr("the store at"));
  }
  EXPECT_GT(acknowledged, 20);
}

}  // namespace
}  // namespace agon

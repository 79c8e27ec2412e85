// The store's contract, through gRPC and on RocksDB.

#include <fcntl.h>

#include <cmath>
#include <thread>

#include "base/sha256.h"
#include "base/stop.h"
#include "rpc/server.h"
#include "store/local_store.h"
#include "store/remote_store.h"
#include "store/store_service.h"
#include "tests/support/matchers.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using Response = v1::CommitResultResponse;

class StoreTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(run_.Create()); }

  Response::Verdict Commit(const v1::CommitResultRequest& request) {
    return store_.CommitResult(request).value().verdict();
  }

  TempDir data_;
  std::atomic<uint64_t> free_bytes_ = UINT64_MAX;
  LocalStore local_{
      {.data_dir = data_.path(), .free_bytes = [this](const Path&) { return free_bytes_.load(); }}};
  std::unique_ptr<grpc::Service> service_ = MakeStoreService(local_);
  std::unique_ptr<Server> server_ = Server::Start("127.0.0.1:0", {service_.get()}).value();
  RemoteStore store_{Peer("the store", server_->address())};
  RunWriter run_{store_, "run"};
};

TEST_F(StoreTest, AModelThatIsReadAgainComesFromMemoryUntilItsFileChanges) {
  const std::string model(3 << 20, 'x');
  const std::string hash = store_.Upload("run", model).value();
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(store_.Download("run", hash).value() == model);

  // Damage that leaves the file's size and time as they were shows only if the file is read.
  const Path file = data_ / "run/artifacts" / hash;
  const auto written = last_write_time(file);
  permissions(file, std::filesystem::perms::owner_all);
  ASSERT_OK(File::Open(file, O_WRONLY).value().Write("y"));
  last_write_time(file, written);
  EXPECT_TRUE(store_.Download("run", hash).value() == model);

  last_write_time(file, written + std::chrono::seconds(1));
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(store_.Download("run", hash), Fails(Code::kDataLoss, "damaged"));
  ASSERT_OK(RemoveAll(file));
  EXPECT_THAT(store_.Download("run", hash), Fails(Code::kNotFound, hash));
}

TEST_F(StoreTest, TheFirstOfManyRacingCommitsWins) {
  std::atomic<int> accepted = 0;
  {
    std::array<std::jthread, 8> workers;
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        accepted += Commit(run_.Result(0, 0, 0, 3)) == Response::VERDICT_ACCEPTED ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(accepted, 1);
  EXPECT_EQ(Commit(run_.Result(0, 0, 50, 3)), Response::VERDICT_DUPLICATE);
  EXPECT_THAT(run_.GameIds(), ElementsAre(0, 1, 2));
}

TEST_F(StoreTest, ResultsOfAClosedStageOrAnEarlierRunAreDropped) {
  ASSERT_OK(run_.PlayStage(1));
  EXPECT_EQ(Commit(run_.Result(0, 0, 9, 1)), Response::VERDICT_STALE);
  v1::CommitResultRequest other = run_.Result(1, 0, 9, 1);
  other.mutable_task()->set_run_uid("earlier");
  EXPECT_EQ(Commit(other), Response::VERDICT_STALE);
  EXPECT_THAT(run_.GameIds(), ElementsAre(0, 1));
}

TEST_F(StoreTest, ReopeningAStageDropsOnlyTheChangedTasks) {
  Commit(run_.Result(0, 0, 0, 2));
  Commit(run_.Result(0, 1, 2, 2));
  v1::CommitStageRequest reopen = run_.Stage(0);
  reopen.mutable_trial()->set_open_tasks(1, "changed");
  ASSERT_OK(store_.CommitStage(reopen));
  EXPECT_THAT(run_.Trial().done(), ElementsAre(0));
  EXPECT_EQ(Commit(run_.Result(0, 1, 2, 2)), Response::VERDICT_STALE);
  v1::ListGamesRequest by_index;
  by_index.set_generation(0);
  EXPECT_THAT(run_.GameIds(by_index), ElementsAre(0, 1));
}

TEST_F(StoreTest, AStageCommitIsACompareAndSwap) {
  const v1::CommitStageRequest first = run_.Stage(0, {AppendView("log", "once")});
  ASSERT_OK(store_.CommitStage(first));
  EXPECT_THAT(store_.CommitStage(first), Fails(Code::kAborted, ""));
  v1::CommitStageRequest old_config = run_.Stage(0);
  old_config.set_run_revision(0);
  EXPECT_THAT(store_.CommitStage(old_config), Fails(Code::kAborted, ""));
  EXPECT_THAT(store_.CommitStage(run_.Stage(1)), IsRefused("all its results"));
  EXPECT_EQ(ReadFile(data_ / "run/log").value(), "once");
}

TEST_F(StoreTest, ABadRecordRefusesItsWholeCommit) {
  Commit(run_.Result(0, 1, 10, 1));
  using Edit = std::function<void(v1::GameRecord&)>;
  for (const Edit& edit : std::vector<Edit>{
           [](auto& game) { game.add_returns(NAN); },
           [](auto& game) { game.add_scores(HUGE_VALF); },
           [](auto& game) { game.add_searches()->set_value(NAN); },
           [](auto& game) { game.add_searches()->add_policy(-HUGE_VALF); },
           [](auto& game) { game.set_id(7); },
       }) {
    v1::CommitResultRequest request = run_.Result(0, 0, 0, 2);
    edit(*request.mutable_games(1));
    EXPECT_THAT(store_.CommitResult(request), IsRefused("game"));
  }
  EXPECT_THAT(store_.CommitResult(run_.Result(0, 0, 9, 2)), Fails(Code::kAlreadyExists, "game 10"));
  EXPECT_THAT(run_.GameIds(), ElementsAre(10));
}

// Each bit turns on one filter.
v1::ListGamesRequest QueryWith(int filters) {
  v1::ListGamesRequest query;
  if ((filters & 1) != 0) query.set_generation(2);
  if ((filters & 2) != 0) query.set_model("model-2");
  if ((filters & 4) != 0) query.set_outcome("draw");
  if ((filters & 8) != 0) query.set_end_reason("even");
  if ((filters & 16) != 0) query.set_first_id(43);
  if ((filters & 32) != 0) query.set_end_id(54);
  return query;
}

TEST_F(StoreTest, EveryQueryAgreesWithAScanInIdOrder) {
  for (int stage = 0; stage < 4; ++stage) ASSERT_OK(run_.PlayStage(10));
  Rng rng(1);
  for (int filters = 0; filters < 64; ++filters) {
    v1::ListGamesRequest query = QueryWith(filters);
    query.set_page_size(1 + static_cast<int>(rng.Below(30)));
    std::vector<int64_t> expected;
    for (int64_t id = query.first_id(); id < (query.has_end_id() ? 54 : 80); ++id) {
      if (((filters & 3) == 0 || id / 20 == 2) && (!query.has_outcome() || id % 3 == 0) &&
          (!query.has_end_reason() || id % 2 == 0)) {
        expected.push_back(id);
      }
    }
    EXPECT_EQ(run_.GameIds(query), expected) << filters;
  }
}

TEST_F(StoreTest, PruningKeepsWhatTrainingNeeds) {
  for (int stage = 0; stage < 3; ++stage) ASSERT_OK(run_.PlayStage(1));
  EXPECT_EQ(store_.PruneRun("run").value().games(), 4);
  EXPECT_THAT(run_.GameIds(), ElementsAre(4, 5));
  EXPECT_THAT(run_.Problems(), IsEmpty());
  EXPECT_EQ(store_.PruneRun("run").value().games(), 0);
}

TEST_F(StoreTest, TheDiskCapPrunesOldGamesAndWarnsIfThatIsNotEnough) {
  RunWriter capped(store_, "capped");
  ASSERT_OK(capped.Create(/*max_disk_mb=*/1));
  for (int stage = 0; stage < 20; ++stage) {
    ASSERT_OK(capped.PlayStage(200));
    local_.Maintain(SteadyNow());
    EXPECT_LE(DiskUsage(data_ / "capped"), 1 << 20);
  }
  EXPECT_GT(capped.GameIds().size(), 400);
  EXPECT_THAT(capped.Problems(), IsEmpty());
  EXPECT_THAT(store_.GetRun("capped").value().warnings(), IsEmpty());

  ASSERT_OK(capped.PlayStage(2000));
  local_.Maintain(SteadyNow());
  EXPECT_THAT(capped.GameIds(), SizeIs(4000));
  EXPECT_THAT(store_.GetRun("capped").value().warnings(), Contains(HasSubstr("max_disk_mb")));
}

TEST_F(StoreTest, AFiftyMegabyteArtifactMoves) {
  std::string model(50 << 20, 'x');
  for (size_t at = 0; at < model.size(); at += 4099) model[at] = static_cast<char>(at);
  EXPECT_TRUE(store_.Download("run", store_.Upload("run", model).value()).value() == model);
}

TEST_F(StoreTest, AnInterruptedOrGarbledUploadIsNeverServed) {
  const std::string model(3 << 20, 'x');
  const std::string hash = Sha256::Of(model);
  for (const absl::Status& end : {absl::AbortedError("killed"), absl::OkStatus()}) {
    EXPECT_FALSE(store_
                     .WriteArtifact("run", hash,
                                    [&](const ChunkSink& sink) {
                                      EXPECT_OK(sink(model.substr(1)));
                                      return end;
                                    })
                     .ok());
    EXPECT_THAT(store_.Download("run", hash), Fails(Code::kNotFound, hash));
  }
}

TEST_F(StoreTest, CollectionSparesWhatIsKeptLinkedOrRecent) {
  std::map<std::string, std::string> hashes;
  for (const char* name : {"kept", "linked", "result", "recent"}) {
    hashes[name] = store_.Upload("run", name).value();
  }
  const auto stored = [&](absl::Duration later) {
    local_.Maintain(SteadyNow() + later);
    std::vector<std::string> names;
    for (const auto& [name, hash] : hashes) {
      if (store_.Download("run", hash).ok()) names.push_back(name);
    }
    return names;
  };
  v1::CommitStageRequest stage = run_.Stage(0, {LinkView("best", hashes["linked"])});
  stage.mutable_trial()->add_keep(hashes["kept"]);
  ASSERT_OK(store_.CommitStage(stage));
  v1::CommitResultRequest result = run_.Result(0, 0, 0, 0);
  result.mutable_result()->add_artifacts(hashes["result"]);
  Commit(result);
  EXPECT_THAT(stored(absl::ZeroDuration()), SizeIs(4));
  EXPECT_THAT(stored(absl::Hours(1)), ElementsAre("kept", "linked", "result"));
  ASSERT_OK(run_.PlayStage(0));
  EXPECT_THAT(stored(absl::ZeroDuration()), ElementsAre("kept", "linked"));

  result.mutable_task()->set_stage(1);
  EXPECT_THAT(store_.CommitResult(result), Fails(Code::kFailedPrecondition, "is missing"));
}

TEST_F(StoreTest, CollectionNeverTakesAnUploadAsItArrives) {
  const std::jthread collector([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) local_.Maintain(SteadyNow());
  });
  std::jthread uploader([&] {
    for (int i = 0; i < 300; ++i) {
      EXPECT_OK(store_.Download("run", store_.Upload("run", absl::StrCat(i)).value()));
    }
  });
  // Collection runs only after a commit.
  for (int stage = 0; stage < 300; ++stage) EXPECT_OK(run_.PlayStage(0));
  uploader.join();
}

TEST_F(StoreTest, AFullDiskRefusesResultsUntilThereIsRoom) {
  free_bytes_ = 1000;
  EXPECT_THAT(run_.PlayStage(1), Fails(Code::kUnavailable, "the disk is full"));
  EXPECT_THAT(store_.GetRun("run").value().blocked(), HasSubstr("the disk is full"));
  EXPECT_OK(store_.PruneRun("run"));
  free_bytes_ = UINT64_MAX;
  EXPECT_OK(run_.PlayStage(1));
  EXPECT_EQ(store_.GetRun("run").value().blocked(), "");
}

TEST_F(StoreTest, NamesCannotLeaveTheRunsDirectory) {
  for (const char* name : {"..", "../x", "/x", "a/../../x", ".hidden", "a b"}) {
    EXPECT_THAT(RunWriter(store_, name).Create(), IsRefused("is not a run id"));
    EXPECT_THAT(store_.DeleteRun(name), IsRefused("is not a run id"));
    EXPECT_THAT(store_.Download("run", name), IsRefused("is not an artifact's hash"));
    EXPECT_THAT(store_.CommitStage(run_.Stage(0, {ReplaceView(name, "")})),
                IsRefused("not a path"));
  }
  EXPECT_THAT(store_.CommitStage(run_.Stage(0, {ReplaceView("store/CURRENT", "")})),
              IsRefused("not a path"));
}

TEST_F(StoreTest, AnIdIsTakenUntilItsRunIsDeleted) {
  EXPECT_THAT(run_.Create(), Fails(Code::kAlreadyExists, "run run exists"));
  ASSERT_OK(run_.PlayStage(1));
  ASSERT_OK(store_.DeleteRun("run"));
  EXPECT_THAT(store_.ListRuns().value().runs(), IsEmpty());
  ASSERT_OK(run_.Create());
  EXPECT_THAT(run_.GameIds(), IsEmpty());
}

TEST_F(StoreTest, AFolderThatIsNotARunIsNeverDeleted) {
  ASSERT_OK(CreateDirectories(data_ / "shop/store"));
  EXPECT_THAT(store_.DeleteRun("shop"), Fails(Code::kNotFound, "no run shop"));
  EXPECT_TRUE(Exists(data_ / "shop/store"));
}

}  // namespace
}  // namespace agon

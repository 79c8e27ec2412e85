#include "store/local_store.h"
#include "tests/support/matchers.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

// Stage 0 is open, and task "b" of stage 1 has an early result, with the games 4 and 5.
class EarlyResultsTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(run_.Create());
    ASSERT_EQ(CommitEarly(1), v1::CommitResultResponse::VERDICT_STALE);
    ASSERT_OK(store_->CommitStage(WithEarly("b")));
    ASSERT_EQ(CommitEarly(1), v1::CommitResultResponse::VERDICT_ACCEPTED);
  }

  v1::CommitStageRequest WithEarly(const std::string& second) const {
    v1::CommitStageRequest request = run_.Stage(0);
    request.mutable_trial()->clear_early_tasks();
    for (const std::string& digest : {std::string(), second})
      request.mutable_trial()->add_early_tasks(digest);
    return request;
  }

  v1::CommitResultResponse::Verdict CommitEarly(int index) {
    return store_->CommitResult(run_.Result(1, index, 2 + 2 * index, 2)).value().verdict();
  }

  void Close(const std::string& second) {
    for (const int index : {0, 1}) ASSERT_OK(store_->CommitResult(run_.Result(0, index, index, 1)));
    v1::CommitStageRequest request = run_.Stage(1);
    request.mutable_trial()->clear_early_tasks();
    request.mutable_trial()->set_open_tasks(1, second);
    ASSERT_OK(store_->CommitStage(request));
  }

  std::unique_ptr<LocalStore> Open() const {
    return std::make_unique<LocalStore>(LocalStore::Options{.data_dir = data_.path()});
  }

  void Reopen() {
    store_.reset();
    store_ = Open();
    run_.Use(*store_);
  }

  int Games() {
    return store_->ListGames(ForRun<v1::ListGamesRequest>("run")).value().games_size();
  }

  TempDir data_;
  std::unique_ptr<LocalStore> store_ = Open();
  RunWriter run_{*store_, "run"};
};

TEST_F(EarlyResultsTest, OneLastsAndCarriesOverToTheSameTask) {
  Reopen();
  EXPECT_THAT(run_.Trial().done_early(), ElementsAre(1));
  EXPECT_EQ(CommitEarly(0), v1::CommitResultResponse::VERDICT_STALE);
  EXPECT_EQ(CommitEarly(1), v1::CommitResultResponse::VERDICT_DUPLICATE);
  Close("b");
  Reopen();
  EXPECT_THAT(run_.Trial().done(), ElementsAre(1));
  EXPECT_THAT(run_.Trial().done_early(), IsEmpty());
  EXPECT_EQ(CommitEarly(1), v1::CommitResultResponse::VERDICT_DUPLICATE);
  EXPECT_EQ(Games(), 4);
}

TEST_F(EarlyResultsTest, OneGoesWithItsGamesIfItsStageOpensWithAnotherTask) {
  Close("changed");
  Reopen();
  EXPECT_THAT(run_.Trial().done(), IsEmpty());
  EXPECT_EQ(Games(), 2);
}

TEST_F(EarlyResultsTest, OrIfItsTaskChangesBeforeThat) {
  ASSERT_OK(store_->CommitStage(WithEarly("changed")));
  Reopen();
  EXPECT_THAT(run_.Trial().done_early(), IsEmpty());
  EXPECT_EQ(Games(), 0);
}

}  // namespace
}  // namespace agon

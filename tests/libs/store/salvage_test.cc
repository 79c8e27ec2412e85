// Damage deep in a run's tables, which shows only when they are compacted.

#include <fcntl.h>

#include "store/local_store.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

class SalvageTest : public testing::Test {
 protected:
  static constexpr int kGames = 2000;

  void SetUp() override {
    ASSERT_OK(run_.Create());
    model_ = store_->Upload("run", "weights").value();
    ASSERT_OK(
        run_.PlayStage(kGames / 2, {AppendView("metrics", "one\n"), LinkView("best", model_)}));
    Reopen();
    for (const Path& file : Entries(data_ / "run/store")) {
      if (file.extension() == ".sst") table_ = file;
    }
  }

  void Reopen(bool read_only = false) {
    store_.reset();
    store_ = std::make_unique<LocalStore>(
        LocalStore::Options{.data_dir = data_.path(), .read_only = read_only});
    run_.Use(*store_);
  }

  void FlipABitInTheGames() const {
    std::string bytes = ReadFile(table_).value();
    bytes[bytes.size() / 2] ^= 1;
    ASSERT_OK(File::Open(table_, O_WRONLY).value().Write(bytes));
  }

  // Each reopening adds a table, until they are merged.
  void PlayUntilACompaction() {
    for (int tables = 0; tables < 3; ++tables) {
      Reopen();
      // The merge runs in the background, and may meet the damage first.
      const absl::Status played = run_.PlayStage(1);
      ASSERT_TRUE(played.ok() || absl::IsDataLoss(played)) << played;
    }
    Reopen();
    ASSERT_TRUE(Eventually([&] { return Stored().state() == v1::RUN_STATE_FAILED; }));
  }

  v1::RunRecord Stored() const { return store_->GetRun("run").value().run(); }

  Words SalvageTo(const std::string& run_id) {
    Words losses;
    EXPECT_OK(store_->ImportRun(run_id, [&](const SnapshotSink& sink) {
      return store_->SalvageRun("run", [&](const v1::SnapshotPiece& piece) {
        losses.assign(piece.end().losses().begin(), piece.end().losses().end());
        return sink(piece);
      });
    }));
    return losses;
  }

  TempDir data_;
  std::unique_ptr<LocalStore> store_ =
      std::make_unique<LocalStore>(LocalStore::Options{.data_dir = data_.path()});
  RunWriter run_{*store_, "run"};
  std::string model_;
  Path table_;
};

TEST_F(SalvageTest, TheRunFailsWithTheFilesNameUntilThatIsRestored) {
  FlipABitInTheGames();
  ASSERT_NO_FATAL_FAILURE(PlayUntilACompaction());
  EXPECT_THAT(run_.PlayStage(1), Fails(Code::kDataLoss, "agon salvage run"));
  for (const bool read_only : {true, false}) {
    Reopen(read_only);
    EXPECT_THAT(Stored().reason(),
                AllOf(HasSubstr(table_.filename().string()), Not(HasSubstr("/proc/"))));
    EXPECT_EQ(store_->ListRuns().value().runs(0).state(), v1::RUN_STATE_FAILED);
  }
  FlipABitInTheGames();
  Reopen();
  EXPECT_OK(run_.PlayStage(1));
  EXPECT_THAT(run_.Problems(), IsEmpty());
}

TEST_F(SalvageTest, AllThatIsSoundIsSavedAndTheRestIsNamed) {
  FlipABitInTheGames();
  ASSERT_NO_FATAL_FAILURE(PlayUntilACompaction());
  const int64_t games = store_->GetRun("run").value().trials(0).record().games();
  const Words losses = SalvageTo("saved");

  const RunWriter saved(*store_, "saved");
  EXPECT_THAT(saved.Problems(), IsEmpty());
  const size_t lost = games - saved.GameIds().size();
  EXPECT_THAT(lost, AllOf(testing::Gt(0), testing::Lt(50)));
  EXPECT_THAT(losses, ElementsAre(HasSubstr(absl::StrCat(lost, " of the ", games, " games"))));
  EXPECT_EQ(ReadFile(data_ / "saved/metrics").value(), "one\n");
  EXPECT_EQ(ReadFile(data_ / "saved/best").value(), "weights");
}

TEST_F(SalvageTest, ADamagedCheckpointIsLeftOut) {
  EXPECT_THAT(SalvageTo("whole"), IsEmpty());
  ASSERT_OK(ReplaceFile(data_ / "run/artifacts" / model_, "weighty"));
  EXPECT_THAT(SalvageTo("saved"), ElementsAre("best"));
  EXPECT_THAT(RunWriter(*store_, "saved").GameIds(), SizeIs(kGames));
}

}  // namespace
}  // namespace agon

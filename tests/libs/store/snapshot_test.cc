// Exporting and importing runs, through gRPC and on RocksDB.

#include "agon/v1/store_format.pb.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "rpc/server.h"
#include "store/database.h"
#include "store/local_store.h"
#include "store/remote_store.h"
#include "store/store_service.h"
#include "tests/support/matchers.h"
#include "tests/support/run_writer.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using Pieces = std::vector<v1::SnapshotPiece>;

class SnapshotTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(CreateDirectories(home_ / "data"));
    ASSERT_OK(run_.Create());
    ASSERT_OK(Advance(model_));
    ASSERT_OK(store_.CommitResult(run_.Result(1, 1, 25, 5)));
  }

  absl::Status Advance(const std::string& model) {
    return run_.PlayStage(
        10, {LinkView("model", store_.Upload("run", model).value()),
             LinkView("empty", store_.Upload("run", "").value()), AppendView("log", "line\n")});
  }

  Pieces Export() {
    Pieces pieces;
    EXPECT_OK(store_.ExportRun("run", [&](const v1::SnapshotPiece& piece) {
      pieces.push_back(piece);
      return absl::OkStatus();
    }));
    return pieces;
  }

  absl::Status Import(const Pieces& pieces, const std::string& run_id = "copy") {
    return store_.ImportRun(run_id, [&](const SnapshotSink& sink) {
      for (const v1::SnapshotPiece& piece : pieces) AGON_RETURN_IF_ERROR(sink(piece));
      return absl::OkStatus();
    });
  }

  // A sound snapshot with one more entry.
  Pieces With(const std::string& key, const std::string& value) {
    Pieces pieces = Export();
    v1::SnapshotPiece::Entries& entries = *pieces.emplace(pieces.end() - 1)->mutable_entries();
    entries.add_keys(key);
    entries.add_values(value);
    return pieces;
  }

  void ExpectNothingStored() const {
    EXPECT_THAT(Entries(home_.path()), ElementsAre(home_ / "data"));
    EXPECT_THAT(Entries(home_ / "data"),
                ElementsAre(home_ / "data" / kScratchFolder, home_ / "data/run"));
    EXPECT_THAT(Entries(home_ / "data" / kScratchFolder), IsEmpty());
  }

  const std::string model_ = std::string(2'500'000, 'm');
  TempDir home_;
  LocalStore local_{{.data_dir = home_ / "data"}};
  std::unique_ptr<grpc::Service> service_ = MakeStoreService(local_);
  std::unique_ptr<Server> server_ = Server::Start("127.0.0.1:0", {service_.get()}).value();
  RemoteStore store_{Peer("the store", server_->address())};
  RunWriter run_{store_, "run"};
  RunWriter copy_{store_, "copy"};
};

TEST_F(SnapshotTest, ACopyHasEverythingButTheOriginalsResultsAreStaleForIt) {
  ASSERT_OK(Import(Export()));
  EXPECT_EQ(copy_.Trial().SerializeAsString(), run_.Trial().SerializeAsString());
  EXPECT_EQ(copy_.GameIds(), run_.GameIds());
  EXPECT_TRUE(ReadFile(home_ / "data/copy/model").value() == model_);
  EXPECT_EQ(ReadFile(home_ / "data/copy/empty").value(), "");
  EXPECT_EQ(ReadFile(home_ / "data/copy/log").value(), "line\n");
  EXPECT_EQ(store_.CommitResult(copy_.Result(1, 0, 20, 5)).value().verdict(),
            v1::CommitResultResponse::VERDICT_STALE);
  EXPECT_THAT(Import(Export()), Fails(Code::kAlreadyExists, "copy"));
}

TEST_F(SnapshotTest, ItIsOfOneMomentWhileTheRunGoesOnAndIsCollected) {
  const std::vector<int64_t> games = run_.GameIds();
  Pieces pieces;
  ASSERT_OK(local_.ExportRun("run", [&](const v1::SnapshotPiece& piece) {
    if (pieces.empty()) {
      EXPECT_OK(store_.CommitResult(run_.Result(1, 0, 20, 5)));
      EXPECT_OK(store_.CommitStage(
          run_.Stage(2, {LinkView("model", store_.Upload("run", "newer").value())})));
      EXPECT_OK(store_.PruneRun("run"));
      local_.Maintain(SteadyNow() + absl::Hours(1));
    }
    pieces.push_back(piece);
    return absl::OkStatus();
  }));
  ASSERT_OK(Import(pieces));
  EXPECT_EQ(copy_.GameIds(), games);
  EXPECT_TRUE(store_.ReadView("copy", "model").value() == model_);
  local_.Maintain(SteadyNow());
  EXPECT_FALSE(Exists(home_ / "data/run/artifacts" / Sha256::Of(model_)));
}

TEST_F(SnapshotTest, OneThatIsCutShortOrLacksAPieceLeavesNothing) {
  const Pieces whole = Export();
  for (auto at = whole.begin(); at != whole.end(); ++at) {
    EXPECT_THAT(Import({whole.begin(), at}), IsRefused("cut short"));
    // Each artifact begins with an empty piece, which only an empty one needs.
    if (at->has_artifact() && at->artifact().chunk().empty()) continue;
    Pieces holed = whole;
    holed.erase(holed.begin() + (at - whole.begin()));
    EXPECT_FALSE(Import(holed).ok()) << at - whole.begin();
  }
  Pieces newer = whole;
  newer[0].set_store_format(2);
  EXPECT_THAT(Import(newer), Fails(Code::kFailedPrecondition, "version 2"));
  EXPECT_THAT(Import(With("result/" + KeyNumber(0) + KeyNumber(7), "")),
              Fails(Code::kDataLoss, "contradicts"));
  ExpectNothingStored();
}

TEST_F(SnapshotTest, NoNameInOneReachesOutsideItsRun) {
  for (const std::string& path : std::vector<std::string>{"../../../escape", home_ / "escape",
                                                          "a/../../b", "store/CURRENT", ""}) {
    v1::ViewHead head;
    head.set_content("text");
    EXPECT_THAT(Import(With("view/" + path, head.SerializeAsString())), IsRefused("not a path"));
    head.set_artifact(path);
    EXPECT_THAT(Import(With("view/link", head.SerializeAsString())),
                Fails(Code::kDataLoss, "links to"));
    Pieces pieces = Export();
    pieces.emplace(pieces.end() - 1)->mutable_artifact()->set_hash(path);
    EXPECT_THAT(Import(pieces), IsRefused("not an artifact's hash"));
    EXPECT_THAT(Import(Export(), path), IsRefused("not a run id"));
    EXPECT_THAT(store_.ExportRun(path, [](const auto&) { return absl::OkStatus(); }),
                IsRefused("not a run id"));
  }
  ExpectNothingStored();
}

TEST_F(SnapshotTest, ARunIsNotDeletedUnderAnyLongCall) {
  bool first = true;
  const auto try_once = [&](const auto& /*piece*/) {
    if (std::exchange(first, false)) {
      EXPECT_THAT(store_.DeleteRun("run"), Fails(Code::kAborted, "is being read"));
    }
    return absl::OkStatus();
  };
  EXPECT_OK(local_.ExportRun("run", try_once));
  first = true;
  auto read = ForRun<v1::ReadRequest>("run");
  read.set_view("log");
  EXPECT_OK(local_.Read(read, try_once));
  EXPECT_OK(store_.DeleteRun("run"));
}

}  // namespace
}  // namespace agon

// Runs that were stored in each format, stopped half way. See tests/fixtures/README.md.

#include <set>

#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using StoredRunsTest = CliTest;

TEST_F(StoredRunsTest, EachOpensVerifiesAndResumesWithNothingLost) {
  for (const Path& archive : Entries(SourcePath("tests/fixtures"))) {
    if (archive.extension() != ".gz") continue;
    ASSERT_THAT(RunProgram({"/usr/bin/env", "tar", "-xzf", archive, "-C", data_.path()}),
                Exits(0, ""));
  }
  std::set<std::string> methods;
  for (const Path& folder : Entries(data_.path())) {
    const std::string run = folder.filename();
    if (run.starts_with('.')) continue;
    SCOPED_TRACE(run);
    const std::string metrics = ReadFile(folder / "metrics.jsonl").value();
    methods.insert(Status(run)["method"].get<std::string>());
    EXPECT_EQ(Status(run)["state"], "stopped");
    Output({"verify", run});
    Output({"report", run, "--out=-"});
    const std::string games = Output({"games", run});
    EXPECT_THAT(games, Not(IsEmpty()));

    Output({"resume", run});
    EXPECT_EQ(Status(run)["state"], "finished");
    Output({"verify", run});
    EXPECT_TRUE(ReadFile(folder / "metrics.jsonl").value().starts_with(metrics));
    EXPECT_TRUE(Output({"games", run}).starts_with(games));
  }
  EXPECT_THAT(methods, testing::ElementsAre("alphazero", "coevolution", "temporal"));
}

}  // namespace
}  // namespace agon

#include <fcntl.h>

#include <set>

#include "base/host.h"
#include "methods/methods.h"
#include "spdlog/spdlog.h"
#include "tests/simulation/schedule.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_dir.h"

namespace agon::simulation {
namespace {

Simulator Prepared() {
  RaiseOpenFileLimit();
  spdlog::set_level(spdlog::level::off);
  return Simulator::Prepare().value();
}

TEST(Simulation, EveryMethodComesThroughItsSchedulesAndSomeResultsComeEarly) {
  Simulator simulator = Prepared();
  std::set<std::string> methods;
  int64_t early_results = 0;
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    const absl::StatusOr<Simulator::Course> course = simulator.Run(seed);
    ASSERT_OK(course) << "to replay it: tools/simulate --verbose --seeds " << seed << ":" << seed;
    methods.insert(course->method);
    early_results += course->early_results;
  }
  EXPECT_THAT(methods, SizeIs(v1::Config::descriptor()->FindOneofByName("method")->field_count()));
  EXPECT_GT(early_results, 0);
}

TEST(Simulation, ASeedAlwaysTakesTheSameCourse) {
  Simulator simulator = Prepared();
  std::set<uint64_t> fingerprints;
  for (uint64_t seed = 1; seed <= 24; ++seed) {
    const uint64_t fingerprint = simulator.Run(seed).value().fingerprint;
    EXPECT_EQ(simulator.Run(seed).value().fingerprint, fingerprint) << seed;
    fingerprints.insert(fingerprint);
  }
  EXPECT_THAT(fingerprints, SizeIs(24));
}

TEST(SimulatedDisk, APowerCutMayTakeWhatWasNotSyncedEvenAfterAKill) {
  std::set<std::string> left;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const TempDir folder;
    Disk disk(folder / "disk", seed);
    const auto append = [&](const char* name, const char* text, bool sync) {
      const File file = File::Open(disk.folder() / name, O_WRONLY | O_CREAT | O_APPEND).value();
      ASSERT_OK(file.Write(text));
      if (sync) disk.Sync(file.fd());
    };
    append("kept", "a", /*sync=*/true);
    disk.Sync(File::Open(disk.folder(), O_RDONLY).value().fd());
    append("kept", "bc", /*sync=*/false);
    append("unnamed", "d", /*sync=*/true);
    const auto after = [&](Crash crash) {
      disk.CrashNow(crash);
      append("kept", "too late", /*sync=*/true);
      disk.Recover();
      return ReadFile(disk.folder() / "kept").value() +
             ReadFile(disk.folder() / "unnamed").value_or("");
    };
    EXPECT_EQ(after(Crash::kKill), "abcd");
    left.insert(after(Crash::kPowerCut));
  }
  EXPECT_THAT(left, ElementsAre("a", "ab", "abc", "abcd", "abd", "ad"));
}

}  // namespace
}  // namespace agon::simulation

#include <sched.h>

#include <cerrno>
#include <cmath>
#include <set>
#include <thread>

#include "base/files.h"
#include "base/host.h"
#include "base/retry.h"
#include "base/sha256.h"
#include "base/text.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using namespace std::string_literals;

TEST(Random, MatchesSplitMix64sPublishedSequence) {
  Rng rng(0);
  EXPECT_EQ(rng.Next(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(rng.Next(), 0x6e789e6aa1b965f4);
}

TEST(Random, DerivedSeedsDoNotCollideAcrossSeedsPurposesOrCounters) {
  std::set<uint64_t> seeds;
  for (int i = 0; i < 2500; ++i) {
    for (const char* purpose : {"ab", "ba"}) seeds.insert(DeriveSeed(i / 50, purpose, i % 50));
  }
  EXPECT_THAT(seeds, SizeIs(5000));
}

TEST(Random, GammaHasItsShapeAsMeanAndVariance) {
  constexpr int kDraws = 40'000;
  for (const double shape : {0.1, 1.0, 7.5}) {
    Rng rng(1);
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < kDraws; ++i) {
      const double draw = rng.Gamma(shape);
      sum += draw;
      squares += std::pow(draw - shape, 2);
    }
    EXPECT_NEAR(sum / kDraws, shape, 0.05 * shape);
    EXPECT_NEAR(squares / kDraws, shape, 0.15 * shape);
  }
}

TEST(Random, WeightedDrawsFollowTheWeightsAndNeverPickZero) {
  Rng rng(2);
  std::array<int, 4> counts{};
  for (int i = 0; i < 8000; ++i) ++counts[rng.Weighted(std::array{0.F, 1.F, 3.F, 0.F})];
  EXPECT_EQ(counts[0] + counts[3], 0);
  EXPECT_NEAR(counts[1], 2000, 150);
}

TEST(Sha256, MatchesTheStandardsExample) {
  EXPECT_EQ(Sha256::Of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Text, Utf16KeepsCharactersOutsideAscii) {
  EXPECT_EQ(DecodeText("\xff\xfe\xe9\0\xac\x20\x3d\xd8\0\xde"s).value(), "\u00e9\u20ac\U0001f600");
  EXPECT_THAT(DecodeText("\xff\xfe!\0\0\xd8!\0"s), IsRefused("not a text file"));
  EXPECT_THAT(DecodeText("abc\0def"s), IsRefused("not a text file"));
}

TEST(Text, QuotedInputIsShortAndPrintable) {
  EXPECT_EQ(Quote("a\n\x1b\xff"), R"("a\n\x1b\xff")");
  EXPECT_LT(Quote(std::string(10'000, 'x')).size(), 100);
}

TEST(Files, ReadingStopsAtTheLimitEvenOnAnEndlessFile) {
  EXPECT_THAT(ReadFile("/dev/zero", 1000), IsRefused("/dev/zero: larger than"));
}

TEST(Files, AFullDiskIsTransient) {
  EXPECT_TRUE(IsTransient(FileError(ENOSPC, "x")));
  EXPECT_TRUE(IsTransient(FileError(EDQUOT, "x")));
  EXPECT_FALSE(IsTransient(FileError(EACCES, "x")));
}

TEST(Files, DiskUsageCountsLinkedFilesOnce) {
  const TempDir dir;
  ASSERT_OK(ReplaceFile(dir / "a", "12345"));
  ASSERT_OK(LinkOrCopy(dir / "a", dir / "b"));
  EXPECT_EQ(DiskUsage(dir.path()), 5);
}

int CoresUnder(const std::map<std::string, std::string>& files) {
  const TempDir root;
  for (const auto& [path, content] : files) {
    EXPECT_OK(CreateDirectories((root / path).parent_path()));
    EXPECT_OK(ReplaceFile(root / path, content));
  }
  return UsableCores(root.path());
}

TEST(UsableCores, FollowTheContainersQuota) {
  const int all = CoresUnder({});
  if (all == 1) GTEST_SKIP() << "a quota has no effect on one core";
  const std::string groups = "proc/self/cgroup";
  EXPECT_EQ(CoresUnder({{groups, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}), all);
  EXPECT_EQ(CoresUnder({{groups, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "50000 100000\n"}}), 1);
  EXPECT_EQ(CoresUnder({{groups, "0::/pod/box\n"}, {"sys/fs/cgroup/pod/cpu.max", "1000 1000\n"}}),
            1);
  for (const auto& [quota, cores] : {std::pair("100000", 1), std::pair("-1", all)}) {
    EXPECT_EQ(CoresUnder({{groups, "3:cpu,cpuacct:/docker/x\n"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
              cores);
  }
}

TEST(UsableCores, FollowTheAffinityMask) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(UsableCores(), 1);
  }).join();
}

TEST(Text, OnlyANearNameIsSuggested) {
  const std::vector<std::string> games = {"go", "othello", "connect_four"};
  for (const char* near : {"otello", "Othello", "connect4", "connect"}) {
    EXPECT_THAT(DidYouMean(near, games, "games"), HasSubstr("did you mean")) << near;
  }
  for (const char* far : {"backgammon", "harvest", "kalah"}) {
    EXPECT_EQ(DidYouMean(far, games, "games"), "; the games are go, othello, connect_four.");
  }
}

}  // namespace
}  // namespace agon

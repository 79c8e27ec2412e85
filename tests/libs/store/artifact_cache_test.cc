#include "store/artifact_cache.h"

#include <atomic>
#include <thread>

#include "tests/support/matchers.h"

namespace agon {
namespace {

class ArtifactCacheTest : public testing::Test {
 protected:
  // An artifact's content is its name.
  void Get(const std::string& name) {
    const auto download = [&] {
      ++downloads_;
      return name;
    };
    EXPECT_EQ(*cache_.Get(name, download).value(), name);
  }

  ArtifactCache cache_{4};
  std::atomic<int> downloads_ = 0;
};

TEST_F(ArtifactCacheTest, DropsTheLeastRecentlyUsed) {
  for (const char* name : {"aa", "bb", "aa", "cc", "aa"}) Get(name);
  EXPECT_EQ(downloads_, 3);
  Get("bb");
  EXPECT_EQ(downloads_, 4);
}

TEST_F(ArtifactCacheTest, ThreadsShareOneDownloadEvenOfALargeArtifact) {
  {
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads) thread = std::jthread([&] { Get("too large"); });
  }
  EXPECT_EQ(downloads_, 1);
}

TEST_F(ArtifactCacheTest, AFailureIsNotKept) {
  EXPECT_THAT(cache_.Get("a", [] { return absl::CancelledError("stop"); }),
              Fails(Code::kCancelled, "stop"));
  Get("a");
  EXPECT_EQ(downloads_, 1);
}

}  // namespace
}  // namespace agon

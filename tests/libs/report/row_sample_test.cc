#include "report/row_sample.h"

#include "base/random.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

TEST(RowSample, KeepsTheEndsAndRareRowsAndSpreadsTheRestWhereverThePiecesEnd) {
  constexpr int kKept = 20;
  Rng rng(1);
  for (const int count : {1, 19, 20, 21, 39, 40, 41, 1000, 1281}) {
    std::string file = Dump({{"seed", 7}, {"rare", true}}) + "\n";
    for (int stage = 0; stage < count; ++stage) {
      for (const int seed : {7, 8}) file += Dump({{"seed", seed}, {"stage", stage}}) + "\n";
    }
    RowSample sample(/*end_seed=*/8, kKept);
    for (size_t at = 0; at < file.size();) {
      const size_t size = rng.Below(100);
      sample.Add(std::string_view(file).substr(at, size));
      at += size;
    }

    EXPECT_THAT(sample.RowsOf(8), testing::IsEmpty());
    const Json rows = sample.RowsOf(7);
    ASSERT_EQ(rows.size(), 1 + std::min(count, kKept)) << count;
    EXPECT_EQ(rows[0]["rare"], true);
    EXPECT_EQ(rows[1]["stage"], 0);
    EXPECT_EQ(rows.back()["stage"], count - 1);
    for (size_t i = 2; i < rows.size(); ++i) {
      const int gap = rows[i]["stage"].get<int>() - rows[i - 1]["stage"].get<int>();
      EXPECT_THAT(gap, AllOf(testing::Gt(0), testing::Le(1 + 2 * count / kKept)));
    }
  }
}

}  // namespace
}  // namespace agon

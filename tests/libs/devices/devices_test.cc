#include "base/random.h"
#include "devices/gpu_claim.h"
#include "devices/gpu_survey.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

NvidiaDriver DriverWith(int gpus) {
  NvidiaDriver driver{.cuda_version = "13.0"};
  for (int i = 0; i < gpus; ++i) {
    driver.gpus.push_back({absl::StrCat("cuda:", i), "Card", UniqueId(), "9.0"});
  }
  return driver;
}

// An agent's program, for which each GPU behaves differently.
class GpuSurveyTest : public testing::Test {
 protected:
  GpuSurveyTest() {
    EXPECT_OK(ReplaceFile(program_, R"(#!/bin/sh
      case $2 in
        cuda:0) echo '{"error": "CUDA error: out of memory"}' ;;
        cuda:1) echo 'a warning' >&2; echo '{"bf16": true}' ;;
        cuda:2) echo 'cannot load a part of cuDNN' >&2; kill -ABRT $$ ;;
        cuda:3) echo '{"bf16": true}'; exit 1 ;;
        cuda:4) printf '\377' ;;
      esac)"));
    permissions(program_, std::filesystem::perms::owner_all);
  }

  TempDir folder_;
  const Path program_ = folder_ / "agent";
};

TEST_F(GpuSurveyTest, AGpuCountsOnlyIfItsTrialEndsWell) {
  const GpuSurvey survey = SurveyGpus(DriverWith(6), "auto", program_);
  ASSERT_THAT(survey.Working(), SizeIs(1));
  EXPECT_EQ(survey.Working()[0].device, "cuda:1");
  EXPECT_TRUE(survey.gpus[1].bf16);
  EXPECT_THAT(survey.Problems(),
              ElementsAre("cuda:0 (Card, compute capability 9.0, driver for CUDA 13.0) does not "
                          "work: CUDA error: out of memory",
                          HasSubstr("status 134: cannot load a part of cuDNN"),
                          HasSubstr("status 1"), HasSubstr("cuda:4"), HasSubstr("cuda:5")));
}

TEST_F(GpuSurveyTest, OnlyTheGpusAskedForAreTried) {
  EXPECT_THAT(SurveyGpus(DriverWith(6), "cuda:1", program_).gpus, SizeIs(1));
  EXPECT_THAT(SurveyGpus(DriverWith(2), "cuda:2", program_).Problems(),
              ElementsAre("the last GPU of this machine is cuda:1"));
}

TEST(GpuClaim, AgentsSpreadEvenlyAndTakeThePlacesThatOthersLeave) {
  const std::vector<GpuInfo> gpus = DriverWith(3).gpus;
  std::vector<std::unique_ptr<GpuClaim>> claims;
  for (const char* expected : {"cuda:0", "cuda:1", "cuda:2", "cuda:0", "cuda:1", "cuda:2"}) {
    claims.push_back(std::make_unique<GpuClaim>(gpus, GpuClaim::Group::kLearners));
    EXPECT_EQ(claims.back()->gpu().device, expected);
  }
  claims[4].reset();
  EXPECT_EQ(GpuClaim(gpus, GpuClaim::Group::kLearners).gpu().device, "cuda:1");

  const GpuClaim first_worker(gpus, GpuClaim::Group::kWorkers);
  const GpuClaim second_worker(gpus, GpuClaim::Group::kWorkers);
  EXPECT_EQ(first_worker.gpu().device, "cuda:2");
  EXPECT_EQ(second_worker.gpu().device, "cuda:1");
}

}  // namespace
}  // namespace agon

#pragma once

#include <cstdlib>
#include <string>

#include "devices/nvidia_driver.h"
#include "gtest/gtest.h"
#include "learn/device_trial.h"

namespace agon {

// For tests of a GPU. They use the one that AGON_TEST_DEVICE names, and fail if they cannot; with
// `cpu` there, they are rehearsed on the CPU. Without that variable they use the first GPU, and
// skip only if the machine has none. Each needs a process in which LibTorch has not been used
// without it.
class OnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* named = std::getenv("AGON_TEST_DEVICE")) {
      device_ = named;
    } else if (const auto driver = QueryNvidiaDriver(); absl::IsNotFound(driver.status())) {
      GTEST_SKIP() << "there is no GPU: " << driver.status().message();
    }
    ASSERT_EQ(TryDevice(device_), absl::OkStatus());
  }

  std::string device_ = "cuda:0";
};

}  // namespace agon

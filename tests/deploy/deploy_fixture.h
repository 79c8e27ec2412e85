#pragma once

#include <cstdlib>
#include <string>

#include "absl/strings/ascii.h"
#include "base/random.h"
#include "tests/e2e/cli_fixture.h"

namespace agon {

// For tests that need what `tools/test --full` prepares: an image of this build, Compose and
// Kubernetes's programs.
class DeployTest : public CliTest {
 protected:
  void SetUp() override {
    if (image_.empty() || tools_.empty()) GTEST_SKIP() << "it needs tools/test --full";
  }

  static std::string Variable(const char* name) {
    const char* value = secure_getenv(name);
    return value == nullptr ? "" : value;
  }

  static Words Docker(const Words& words) { return Words{"/usr/bin/env", "docker"} + words; }

  // The standard output of a command that should succeed, without its last line end.
  static std::string Succeed(const Words& command) {
    const Ended ended = RunProgram(command);
    EXPECT_THAT(ended, Exits(0, "")) << testing::PrintToString(command);
    return std::string(absl::StripTrailingAsciiWhitespace(ended.out));
  }

  const std::string image_ = Variable("AGON_TEST_IMAGE");
  const Path tools_ = Variable("AGON_TEST_TOOLS");
  // For this test's containers, networks and volumes.
  const std::string name_ = "agon-test-" + UniqueId();
};

}  // namespace agon

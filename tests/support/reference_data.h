#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/files.h"
#include "gtest/gtest.h"

namespace agon {

// For tests that read the outside data that docs/benchmarks.md lists.
class ReferenceDataTest : public testing::Test {
 protected:
  using Row = std::vector<std::string>;

  void SetUp() override {
    if (folder_ == nullptr) GTEST_SKIP() << "AGON_REFERENCE_DATA is not set";
  }

  std::string Read(const Path& file) const { return ReadFile(folder_ / file).value(); }

  // Without its header.
  std::vector<Row> Table(const Path& file) const {
    std::vector<Row> rows;
    for (const std::string_view line : absl::StrSplit(Read(file), '\n', absl::SkipEmpty())) {
      if (!line.starts_with('#')) rows.push_back(absl::StrSplit(line, '\t'));
    }
    return rows;
  }

 private:
  const char* folder_ = secure_getenv("AGON_REFERENCE_DATA");
};

}  // namespace agon

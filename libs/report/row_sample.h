#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace agon {

// Up to `most` indexes below `count`, evenly spread, with the first and the last.
std::vector<int64_t> SpreadIndexes(int64_t count, int most);

// Thins the rows of metrics.jsonl as they stream past, in memory that does not grow with the run.
// Rows with the same sections are thinned together, so that rare ones, such as evaluations, stay.
class RowSample {
 public:
  // Keeps `most` rows of each kind, for each seed below `end_seed`.
  RowSample(int64_t end_seed, int most) : end_seed_(end_seed), most_(most) {}

  // The next piece of the file, which may end anywhere.
  void Add(std::string_view piece);

  // A list of rows, evenly spread, with the first and the last of each kind.
  Json RowsOf(int64_t seed) const;

 private:
  struct Kind {
    int64_t seen = 0;
    int64_t stride = 1;
    // Every row whose number is a multiple of the stride.
    std::vector<std::string> lines;
    std::string last_line;
  };

  void AddLine(const std::string& line);

  const int64_t end_seed_;
  const int most_;
  std::string unfinished_line_;
  // By seed, and then by the names of the sections.
  std::map<int64_t, std::map<std::string, Kind>> kinds_;
};

}  // namespace agon

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "client/client_options.h"
#include "math/interval.h"

namespace agon {

// One run's figures over its seeds.
struct RunSummary {
  struct Figure {
    std::string name;
    // For a number, or a truth value as 0 or 1: the mean over the seeds that have one.
    std::optional<Interval> mean;
    int seeds = 0;
    // For any other: the value that those seeds share, or "mixed".
    Json value;
  };

  // The run's id, state, method and number of seeds, and its values of the keys in which the runs
  // differ.
  Json heading;
  std::vector<Figure> figures;

  // A number has the columns NAME, NAME_low and NAME_high and, if some seeds lack it, NAME_seeds.
  Json AsRow() const;
};

absl::StatusOr<std::vector<RunSummary>> SummarizeRuns(const ClientOptions& options,
                                                      const std::vector<std::string>& names);

// Every row's keys. Each new one goes after the key that it follows in its own row.
std::vector<std::string> ColumnsOf(const std::vector<Json>& rows);

}  // namespace agon

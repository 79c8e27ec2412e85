#pragma once

#include <string>
#include <vector>

#include "client/client_options.h"

namespace agon {

struct ResultsFormat {
  // table, csv or json.
  std::string format = "table";
  // A row for each run, instead of one for each trial.
  bool summary = false;
};

absl::Status PrintResults(const ClientOptions& options, const std::vector<std::string>& runs,
                          const ResultsFormat& how);

}  // namespace agon

#pragma once

#include <string>

#include "schedule/method.h"
#include "store/store.h"

namespace agon {

inline constexpr const char* kReportView = "report.html";

// What the report's page shows of a run, live or not. Its size does not grow with the run: it has
// the first few trials, an even sample of their metrics, and a few games.
absl::StatusOr<Json> GatherReport(Store& store, const Methods& methods, const std::string& run_id);

// Marks what was gathered as finished, with the text of its result.json.
void AddResult(const Methods& methods, const std::string& result, Json& report);

// A page that needs no other file. `reports` is an array of what was gathered. Each may have
// `settings`, which are its DifferingKeys.
std::string RenderReport(const Methods& methods, const Json& reports);

}  // namespace agon

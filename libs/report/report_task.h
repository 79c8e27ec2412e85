#pragma once

#include <string>

#include "schedule/method.h"
#include "schedule/task_handler.h"
#include "schedule/task_matching.h"

// Workers and learners make report.html, since it replays games. The coordinator adds the task to a
// stage from time to time, behind those of the plan.

namespace agon {

// Its result is the page as the run stands.
v1::TaskSpec LiveReportTask(v1::Role role);

// For the closing stage of this revision of a run. Its result is for FinishReport.
v1::TaskSpec ClosingReportTask(int64_t revision);

// The page of a finished run. `result` is the text of result.json.
std::string FinishReport(const Methods& methods, const std::string& gathered,
                         const std::string& result);

// A report that cannot be made is logged, and gives an empty result: a run matters more than its
// pictures. `methods` must outlive the handlers.
TaskHandlers WithReportTask(TaskHandlers handlers, const Methods& methods);

}  // namespace agon

#include "report/report_task.h"

#include "base/retry.h"
#include "report/run_report.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

v1::TaskSpec ReportTask(v1::Role role, std::string payload) {
  v1::TaskSpec task;
  task.set_kind(kReportTask);
  task.set_role(role);
  task.set_payload(std::move(payload));
  return task;
}

absl::StatusOr<TaskOutput> MakeReport(const Methods& methods, const TaskContext& context) {
  const std::string& run_id = context.id().run_id();
  const bool closing = !context.spec().payload().empty();
  TaskOutput output;
  const auto make = [&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const Json report, GatherReport(context.store(), methods, run_id));
    output.payload = closing ? Dump(report) : RenderReport(methods, Json::array({report}));
    return absl::OkStatus();
  };
  const absl::Status status = RetryTransient(context.stop(), [&] { return CatchExceptions(make); });
  if (context.stop().stop_requested()) return absl::CancelledError("stopped");
  if (!status.ok()) spdlog::warn("{} gets no new report: {}", run_id, status.message());
  return output;
}

}  // namespace

v1::TaskSpec LiveReportTask(v1::Role role) { return ReportTask(role, ""); }

v1::TaskSpec ClosingReportTask(int64_t revision) {
  return ReportTask(v1::ROLE_WORKER, absl::StrCat(revision));
}

std::string FinishReport(const Methods& methods, const std::string& gathered,
                         const std::string& result) {
  Json report = Json::parse(gathered);
  AddResult(methods, result, report);
  return RenderReport(methods, Json::array({report}));
}

TaskHandlers WithReportTask(TaskHandlers handlers, const Methods& methods) {
  handlers.emplace(kReportTask,
                   [&methods](const TaskContext& context) { return MakeReport(methods, context); });
  return handlers;
}

}  // namespace agon

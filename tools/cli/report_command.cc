// report.

#include <array>
#include <iostream>

#include "client/run_queries.h"
#include "methods/methods.h"
#include "report/run_report.h"
#include "store/local_store.h"
#include "tools/cli/cli.h"
#include "tools/cli/file_formats.h"

namespace agon {
namespace {

struct ReportArgs {
  std::vector<std::string> runs;
  std::string out = kReportView;
};

absl::Status Report(const Globals& globals, const ReportArgs& args) {
  AGON_RETURN_IF_ERROR(
      CheckExtension(args.out, std::to_array<std::string_view>({".html", ".htm"})));
  if (std::error_code error;
      IsRunDirectory(std::filesystem::absolute(args.out, error).parent_path())) {
    return absl::InvalidArgumentError(
        "a run directory's files are written by its store; give --out a place outside it");
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<Json> settings, SettingsOfRuns(globals, args.runs));
  Json reports = Json::array();
  for (const std::string& name : args.runs) {
    AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(globals, name, Access::kRead));
    AGON_ASSIGN_OR_RETURN(Json report, GatherReport(run.store(), AllMethods(), run.id));
    AGON_ASSIGN_OR_RETURN(const v1::RunStatus status, run.connection->Status(run.id));
    report["state"] = status.state();
    report["settings"] = settings[reports.size()];
    reports.push_back(std::move(report));
  }
  if (args.out == "-") {
    std::cout << RenderReport(AllMethods(), reports);
    return absl::OkStatus();
  }
  AGON_RETURN_IF_ERROR(ReplaceFile(args.out, RenderReport(AllMethods(), reports)));
  std::cout << "wrote " << args.out << '\n';
  return absl::OkStatus();
}

}  // namespace

void AddReportCommand(Cli& cli) {
  auto [report, args] = cli.Add("report", "Write a page of charts that compares runs", Report);
  report.Repeated("RUN", args.runs, kRunHelp);
  report.Text("--out", args.out, "The HTML file, which is replaced; - is standard output");
}

}  // namespace agon

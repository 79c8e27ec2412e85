#include "report/run_report.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/host.h"
#include "config/render.h"
#include "math/distributions.h"
#include "report/page.h"
#include "report/row_sample.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

constexpr int kMostTrials = 12;
// Of each kind, over all trials.
constexpr int kMostRows = 480;
constexpr int kMostGames = 6;
constexpr size_t kMostBytesOfBoards = 128 << 10;

// The page stops a long game at its last board.
void LimitBoards(Json& boards) {
  size_t bytes = 0;
  boards.erase(std::ranges::find_if(boards,
                                    [&](const Json& board) {
                                      bytes += board.get_ref<const std::string&>().size();
                                      return bytes > kMostBytesOfBoards;
                                    }),
               boards.end());
}

// From the first trial, newest first.
absl::StatusOr<Json> SampleGames(Store& store, const std::string& run_id,
                                 const v1::StoredTrial& trial, const GameReader& replay) {
  Json games = Json::array();
  const int64_t end = trial.record().games();
  for (const int64_t age : SpreadIndexes(end - trial.first_game(), kMostGames)) {
    auto query = ForRun<v1::ListGamesRequest>(run_id);
    query.set_first_id(end - 1 - age);
    query.set_end_id(end - age);
    AGON_ASSIGN_OR_RETURN(const v1::ListGamesResponse page, store.ListGames(query));
    for (const v1::GameRecord& record : page.games()) {
      AGON_ASSIGN_OR_RETURN(Json game, replay(record, /*with_boards=*/true));
      LimitBoards(game["boards"]);
      game.update({{"id", record.id()},
                   {"generation", record.generation()},
                   {"outcome", record.outcome()},
                   {"end_reason", record.end_reason()}});
      games.push_back(std::move(game));
    }
  }
  return games;
}

}  // namespace

absl::StatusOr<Json> GatherReport(Store& store, const Methods& methods, const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store.GetRun(run_id));
  const v1::RunRecord& run = snapshot.run();
  const v1::Config& config = run.config();
  AGON_ASSIGN_OR_RETURN(const Method* method, methods.For(run));
  Json report = {{"id", run_id},
                 {"method", MethodName(config)},
                 {"state", StateName(run.state())},
                 {"reason", run.reason()},
                 {"unit", method->unit()},
                 {"seeds", config.num_runs()},
                 {"config", ConfigToYaml(config)}};

  const int trials = std::min(config.num_runs(), kMostTrials);
  RowSample rows(config.seed() + trials, kMostRows / trials);
  auto metrics = ForRun<v1::ReadRequest>(run_id);
  metrics.set_view(kMetricsView);
  AGON_RETURN_IF_ERROR(store.Read(metrics, [&](std::string_view piece) {
    rows.Add(piece);
    return absl::OkStatus();
  }));
  for (int index = 0; index < trials; ++index) {
    const Trial trial{run, index};
    const v1::TrialRecord& record = TrialAt(snapshot, index).record();
    AGON_ASSIGN_OR_RETURN(const Standing standing, method->plan().Describe(trial, record.state()));
    report["trials"].push_back({{"seed", trial.seed()},
                                {"done", standing.done},
                                {"total", standing.total},
                                {"summary", standing.summary},
                                {"warnings", standing.warnings},
                                {"seconds", record.seconds()},
                                {"rows", rows.RowsOf(trial.seed())}});
  }

  AGON_ASSIGN_OR_RETURN(const GameReader replay, method->MakeGameReader(config));
  AGON_ASSIGN_OR_RETURN(report["games"], SampleGames(store, run_id, TrialAt(snapshot, 0), replay));
  if (run.state() == v1::RUN_STATE_FINISHED) {
    AGON_ASSIGN_OR_RETURN(const std::string result, store.ReadView(run_id, kResultView));
    AddResult(methods, result, report);
  }
  return report;
}

void AddResult(const Methods& methods, const std::string& result, Json& report) {
  Json json = Json::parse(result);
  report["state"] = StateName(v1::RUN_STATE_FINISHED);
  report["conclusions"] = json["conclusions"];
  const ReportSection section = methods.Named(report["method"])->report_section();
  for (const std::string& field : section.run_fields) report["result"][field] = json[field];
  for (size_t i = 0; i < report["trials"].size(); ++i) {
    for (const std::string& field : section.result_fields) {
      report["trials"][i][field] = json["trials"][i][field];
    }
  }
}

std::string RenderReport(const Methods& methods, const Json& reports) {
  // By the number of seeds: how many standard errors a mean's 95% interval reaches to each side.
  Json half_widths = {nullptr, nullptr};
  for (int seeds = 2; seeds <= kMostTrials; ++seeds)
    half_widths.push_back(StudentHalfWidth95(seeds - 1));
  // Without a "<", no text in the data can end its element.
  const std::string data = absl::StrReplaceAll(
      Dump({{"version", Version()}, {"half_widths", half_widths}, {"runs", reports}}),
      {{"<", "\\u003c"}});
  std::set<std::string_view> scripts;
  for (const Json& report : reports) {
    scripts.insert(methods.Named(report["method"])->report_section().script);
  }
  return absl::StrReplaceAll(kReportPage, {{"AGON_REPORT_DATA", data},
                                           {"AGON_METHOD_SCRIPTS", absl::StrJoin(scripts, "\n")}});
}

}  // namespace agon

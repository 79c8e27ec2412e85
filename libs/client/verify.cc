#include "client/verify.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "methods/methods.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

constexpr size_t kMaxProblems = 100;

// A live run may have more rows than `trial` knows of.
absl::Status CheckMetrics(const std::vector<Json>& rows, const v1::TrialRecord& trial) {
  for (int64_t stage = 0; stage < trial.stage(); ++stage) {
    if (stage >= std::ssize(rows) || rows[stage].value("stage", int64_t{-1}) != stage) {
      return absl::DataLossError(absl::StrCat(kMetricsView, " has no row for stage ", stage));
    }
  }
  if (trial.stage() > 0 &&
      rows[trial.stage() - 1].value("total_games", int64_t{-1}) != trial.games()) {
    return absl::DataLossError(absl::StrCat(kMetricsView, " disagrees with the count of games"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Verification> VerifyRun(Store& store, const std::string& run_id) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store.GetRun(run_id));
  const v1::RunRecord& run = snapshot.run();
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(run));
  AGON_ASSIGN_OR_RETURN(const GameReader replay, method->MakeGameReader(run.config()));
  AGON_ASSIGN_OR_RETURN(const v1::CheckRunResponse stored, store.CheckRun(run_id));

  Verification result{.problems = {stored.problems().begin(), stored.problems().end()}};
  const auto note = [&](const absl::Status& status, std::string_view where) {
    if (status.ok() || result.problems.size() >= kMaxProblems) return;
    result.problems.emplace_back(Annotate(status, where).message());
  };
  for (const std::string& path : stored.links()) {
    if (!path.ends_with(".safetensors")) continue;
    const absl::StatusOr<std::string> bytes = store.ReadView(run_id, path);
    note(bytes.ok() ? method->CheckModel(run.config(), *bytes) : bytes.status(), path);
    ++result.checkpoints;
  }

  AGON_ASSIGN_OR_RETURN(const std::string metrics, store.ReadView(run_id, kMetricsView));
  std::map<int64_t, std::vector<Json>> rows;  // By seed.
  for (const std::string_view line : absl::StrSplit(metrics, '\n', absl::SkipEmpty())) {
    Json row = Json::parse(line);
    rows[row.at("seed")].push_back(std::move(row));
  }
  for (int index = 0; index < run.config().num_runs(); ++index) {
    const v1::StoredTrial& trial = TrialAt(snapshot, index);
    const int64_t seed = Trial{run, index}.seed();
    const std::string where = absl::StrCat("seed ", seed);
    note(CheckMetrics(rows[seed], trial.record()), where);
    auto query = ForRun<v1::ListGamesRequest>(run_id);
    query.set_trial(index);
    note(store.ForEachGame(query,
                           [&](const v1::GameRecord& game) {
                             note(replay(game, /*with_boards=*/false).status(), where);
                             ++result.games;
                             return absl::OkStatus();
                           }),
         where);
    result.pruned_games += trial.first_game();
    result.stages += trial.record().stage();
  }
  return result;
}

}  // namespace agon

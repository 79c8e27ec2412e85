#include "tests/simulation/outcome.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/json.h"
#include "base/sha256.h"

namespace agon::simulation {
namespace {

// Trials commit in any order, but each one's rows keep theirs.
std::string MetricsWithoutTimes(std::string_view text) {
  std::map<int64_t, std::string> by_seed;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    Json row = Json::parse(line);
    row.erase("seconds");
    for (Json& timing : row["timings"]) timing = Json(timing["tasks"]);
    by_seed[row["seed"]] += Dump(row);
  }
  return absl::StrJoin(by_seed, "", absl::PairFormatter(""));
}

std::string WithoutTimes(const Path& file, std::string content) {
  if (file.filename() == "metrics.jsonl") return MetricsWithoutTimes(content);
  if (file.filename() == "result.json") {
    Json result = Json::parse(content);
    for (const char* key : {"timings", "trial_timings"}) result.erase(key);
    return Dump(result);
  }
  const bool all_times = file.filename() == "timing.csv" || file.filename() == "report.html" ||
                         absl::StrContains(file.filename().native(), "tfevents");
  return all_times ? "" : std::move(content);
}

// A crash may leave a draft, and a file that a power cut has torn is set aside as if it had been
// edited.
bool IsLeftOver(const Path& file) {
  return file.extension() == ".part" || file.extension() == ".edited";
}

}  // namespace

absl::StatusOr<Outcome> ReadOutcome(Store& store, const std::string& run_id, const Path& folder) {
  AGON_ASSIGN_OR_RETURN(const v1::CheckRunResponse check, store.CheckRun(run_id));
  if (!check.problems().empty()) return absl::DataLossError(check.problems(0));

  Outcome outcome;
  for (std::filesystem::recursive_directory_iterator it(folder), end; it != end; ++it) {
    const Path name = it->path().lexically_relative(folder);
    if (name == "store" || name == "artifacts") it.disable_recursion_pending();
    if (!it->is_regular_file() || IsLeftOver(name)) continue;
    AGON_ASSIGN_OR_RETURN(std::string content, ReadFile(it->path()));
    outcome[name] = Sha256::Of(WithoutTimes(name, std::move(content)));
  }

  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse run, store.GetRun(run_id));
  auto query = ForRun<v1::ListGamesRequest>(run_id);
  for (int trial = 0; trial < run.run().config().num_runs(); ++trial) {
    query.set_trial(trial);
    Sha256 games;
    AGON_RETURN_IF_ERROR(store.ForEachGame(query, [&](const v1::GameRecord& game) {
      games.Update(game.SerializeAsString());
      return absl::OkStatus();
    }));
    outcome[absl::StrCat("the games of trial ", trial)] = std::move(games).Finish();
  }
  return outcome;
}

absl::Status CheckSame(const Outcome& outcome, const Outcome& expected) {
  const auto [own, other] = std::ranges::mismatch(outcome, expected);
  if (own == outcome.end() && other == expected.end()) return absl::OkStatus();
  const bool is_own =
      other == expected.end() || (own != outcome.end() && own->first < other->first);
  return absl::DataLossError((is_own ? own : other)->first +
                             " is not as in the run without faults");
}

}  // namespace agon::simulation

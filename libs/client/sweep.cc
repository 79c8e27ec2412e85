#include "client/sweep.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/sha256.h"
#include "base/text.h"
#include "client/run_queries.h"
#include "client/submission.h"
#include "methods/methods.h"
#include "schedule/run_admin.h"
#include "store/run_directory.h"

namespace agon {
namespace {

constexpr size_t kLongestRunId = 64;
constexpr size_t kHashDigits = 8;

// One value of each variation.
struct Combination {
  std::vector<std::string> assignments;
  // Such as "-gamma_0.9-seed_2".
  std::string suffix;

  std::string Describe() const { return "with " + OnOneLine(absl::StrJoin(assignments, " and ")); }
};

struct SweptRun {
  RunPlace place;
  NewRun run;
  bool exists = false;
};

std::string KeyOfAssignment(std::string_view assignment) {
  return std::string(absl::StripAsciiWhitespace(assignment.substr(0, assignment.find('='))));
}

absl::Status CheckVariations(const Sweep& sweep) {
  if (sweep.variations.empty()) return absl::InvalidArgumentError("a sweep needs a key to vary");
  std::set<std::string> keys;
  for (const std::string& assignment : sweep.overrides) keys.insert(KeyOfAssignment(assignment));
  double runs = 1;
  for (const auto& [key, values] : sweep.variations) {
    if (values.empty()) return absl::InvalidArgumentError(Quote(key) + " needs values to take");
    if (!keys.insert(key).second) {
      return absl::InvalidArgumentError(Quote(key) + " is varied, and given once more");
    }
    runs *= static_cast<double>(values.size());
  }
  if (runs <= sweep.max_runs) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the sweep has ", runs, " combinations, and ",
                                                 sweep.max_runs,
                                                 " is the most; --max-runs raises that"));
}

std::vector<Combination> CombinationsOf(std::vector<Variation> variations) {
  // So that the order of the flags changes no id.
  std::ranges::sort(variations, {}, &Variation::key);
  std::vector<Combination> combinations(1);
  for (const auto& [key, values] : variations) {
    std::vector<Combination> longer;
    for (const Combination& start : combinations) {
      for (const std::string& value : values) {
        Combination& combination = longer.emplace_back(start);
        combination.assignments.push_back(absl::StrCat(key, "=", value));
        absl::StrAppend(&combination.suffix, "-", key.substr(key.rfind('.') + 1), "_", value);
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

// A hash stands for whatever an id cannot hold.
std::string SweptRunId(const std::string& name, const Combination& combination) {
  std::string id = name + combination.suffix;
  if (CheckRunId(id).ok()) return id;
  const std::string hash = Sha256::Of(id).substr(0, kHashDigits);
  std::erase_if(id, [](char c) { return !CheckRunId(std::string{'a', c}).ok(); });
  return absl::StrCat(id.substr(0, kLongestRunId - kHashDigits - 1), "-", hash);
}

// Fails if it exists with another config.
absl::StatusOr<bool> ExistsAlready(const ClientOptions& options, const RunPlace& place,
                                   const v1::Config& wanted) {
  if (place.local() && !IsRunDirectory(place.directory())) return false;
  const absl::StatusOr<v1::Config> stored = ConfigOf(options, place.run_id);
  if (absl::IsNotFound(stored.status())) return false;
  AGON_RETURN_IF_ERROR(stored.status());
  const std::vector<KeyChange> changes = ChangesFromSettled(*stored, wanted);
  if (changes.empty()) return true;
  return absl::InvalidArgumentError(absl::StrCat("run ", place.run_id, " exists with another ",
                                                 changes[0].key,
                                                 "; give the sweep another --run-id"));
}

absl::StatusOr<SweptRun> PrepareCombination(const ClientOptions& options, const ConfigBuilder& file,
                                            const Sweep& sweep, const Combination& combination) {
  std::vector<std::string> overrides = sweep.overrides;
  overrides.insert(overrides.end(), combination.assignments.begin(), combination.assignments.end());
  SweptRun swept;
  AGON_ASSIGN_OR_RETURN(swept.run, PrepareRun(options, file, overrides));
  const v1::Config& config = swept.run.request.config();
  AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(config));
  AGON_RETURN_IF_ERROR(method->PackFiles(config).status());
  AGON_ASSIGN_OR_RETURN(swept.place, PlaceOf(options, SweptRunId(sweep.name, combination)));
  AGON_ASSIGN_OR_RETURN(swept.exists, ExistsAlready(options, swept.place, config));
  return swept;
}

absl::Status ResumeToEnd(const RunPlace& place, const DaemonOptions& daemons, RunWatcher& watcher) {
  AGON_ASSIGN_OR_RETURN(
      const ReadyRun run,
      Annotate(ResumeRun(place, ForRun<v1::ResumeRunRequest>(place.run_id), daemons.workers),
               "run " + place.run_id));
  AGON_ASSIGN_OR_RETURN(const v1::RunStatus status,
                        Annotate(TrainToEnd(run, daemons, watcher), "run " + place.run_id));
  return RequireFinished(status);
}

}  // namespace

absl::StatusOr<Variation> ParseVariation(std::string_view text) {
  absl::Status malformed = absl::InvalidArgumentError(
      absl::StrCat("cannot read ", Quote(text), "; write KEY=A,B,C, with no value left empty"));
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) return malformed;
  Variation variation{.key = KeyOfAssignment(text), .values = {""}};
  int depth = 0;
  char quote = 0;
  for (const char c : text.substr(equals + 1)) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 0) {
      variation.values.emplace_back();
      continue;
    }
    variation.values.back() += c;
  }
  if (depth != 0 || quote != 0) {
    return absl::InvalidArgumentError(Quote(text) +
                                      " has a bracket or a quote without its partner");
  }
  for (std::string& value : variation.values) absl::StripAsciiWhitespace(&value);
  if (variation.key.empty() || std::ranges::count(variation.values, "") > 0) return malformed;
  return variation;
}

absl::StatusOr<std::vector<RunPlace>> SubmitSweep(const ClientOptions& options,
                                                  const ConfigBuilder& file, const Sweep& sweep,
                                                  RunWatcher& watcher) {
  AGON_RETURN_IF_ERROR(CheckRunId(sweep.name));
  AGON_RETURN_IF_ERROR(CheckVariations(sweep));
  std::vector<SweptRun> runs;
  std::map<std::string, std::string> by_config;
  for (const Combination& combination : CombinationsOf(sweep.variations)) {
    if (watcher.Interrupted()) return absl::CancelledError("interrupted");
    AGON_ASSIGN_OR_RETURN(
        const SweptRun& run,
        Annotate(PrepareCombination(options, file, sweep, combination), combination.Describe()));
    const auto [same, is_new] =
        by_config.emplace(ConfigToYaml(run.run.request.config()), combination.Describe());
    if (!is_new) {
      return absl::InvalidArgumentError(
          absl::StrCat("the config is the same ", same->second, " as ", combination.Describe()));
    }
    runs.push_back(run);
  }
  watcher.CatchInterruptions();
  std::vector<RunPlace> places;
  for (const auto& [place, run, exists] : runs) {
    if (!exists) AGON_RETURN_IF_ERROR(Submit(place, run.request, run.initial_model));
    places.push_back(place);
  }
  return places;
}

absl::Status TrainEach(const std::vector<RunPlace>& runs, const DaemonOptions& daemons,
                       RunWatcher& watcher) {
  std::vector<std::string> failures;
  for (size_t number = 0; const RunPlace& place : runs) {
    watcher.ShowNote(absl::StrCat("run ", ++number, " of ", runs.size(), ": ", place.run_id));
    const absl::Status status = ResumeToEnd(place, daemons, watcher);
    if (watcher.Interrupted()) return absl::CancelledError("interrupted");
    if (!status.ok()) failures.emplace_back(status.message());
  }
  if (failures.empty()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(failures.size(), " of ", runs.size(),
                                         " runs did not finish:\n", absl::StrJoin(failures, "\n")));
}

}  // namespace agon

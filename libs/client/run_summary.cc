#include "client/run_summary.h"

#include <algorithm>

#include "client/run_queries.h"
#include "config/render.h"

namespace agon {
namespace {

RunSummary::Figure FigureOver(const std::vector<Json>& trials, const std::string& name) {
  RunSummary::Figure figure{.name = name};
  std::vector<double> numbers;
  for (const Json& trial : trials) {
    const Json value = trial.value(name, Json());
    if (value.is_null()) continue;
    figure.value = figure.seeds++ == 0 || figure.value == value ? value : Json("mixed");
    if (value.is_boolean()) numbers.push_back(value == true ? 1 : 0);
    if (value.is_number()) numbers.push_back(value);
  }
  if (!numbers.empty()) figure.mean = MeanInterval(numbers);
  return figure;
}

RunSummary Summarize(const std::vector<Json>& trials, const Json& settings) {
  RunSummary summary;
  for (const char* key : {"run_id", "state", "method"}) summary.heading[key] = trials[0][key];
  summary.heading["seeds"] = trials.size();
  for (const std::string& name : ColumnsOf(trials)) {
    if (name != "seed" && !summary.heading.contains(name)) {
      summary.figures.push_back(FigureOver(trials, name));
    }
  }
  summary.heading.update(settings);
  return summary;
}

}  // namespace

Json RunSummary::AsRow() const {
  Json row = heading;
  for (const auto& [name, mean, seeds, value] : figures) {
    row[name] = mean ? Json(mean->estimate) : value;
    if (!mean) continue;
    row[name + "_low"] = mean->bounded() ? Json(mean->low) : Json();
    row[name + "_high"] = mean->bounded() ? Json(mean->high) : Json();
    if (seeds != heading["seeds"]) row[name + "_seeds"] = seeds;
  }
  return row;
}

absl::StatusOr<std::vector<RunSummary>> SummarizeRuns(const ClientOptions& options,
                                                      const std::vector<std::string>& names) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Json> settings, SettingsOfRuns(options, names));
  std::vector<RunSummary> summaries;
  for (size_t i = 0; i < names.size(); ++i) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Json> trials, ResultRows(options, names[i]));
    summaries.push_back(Summarize(trials, settings[i]));
  }
  return summaries;
}

std::vector<std::string> ColumnsOf(const std::vector<Json>& rows) {
  std::vector<std::string> columns;
  for (const Json& row : rows) {
    auto place = columns.begin();
    for (const auto& [key, value] : row.items()) {
      const auto found = std::ranges::find(columns, key);
      place = std::next(found != columns.end() ? found : columns.insert(place, key));
    }
  }
  return columns;
}

}  // namespace agon

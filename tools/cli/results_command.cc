#include "tools/cli/results_command.h"

#include <iostream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/run_queries.h"
#include "client/run_summary.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

using Cells = std::vector<std::vector<std::string>>;

struct ResultsArgs : ResultsFormat {
  std::vector<std::string> runs;
  bool json = false;
};

Cells Tabulate(const std::vector<Json>& rows, std::string (*cell)(const Json&)) {
  Cells table = {ColumnsOf(rows)};
  for (const Json& row : rows) {
    table.emplace_back();
    for (const std::string& column : table.front())
      table.back().push_back(cell(row.value(column, Json())));
  }
  return table;
}

std::string TextCell(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_number_float()) {
    const double number = value;
    // Four decimals would show it as 0.
    const bool tiny = std::abs(number) > 1e-13 && std::abs(number) < 1e-4;
    return tiny ? absl::StrFormat("%.1e", number) : absl::StrFormat("%.4f", number);
  }
  return value.is_string() ? value.get<std::string>() : Dump(value);
}

std::string CsvCell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : Dump(value);
  std::string text = value;
  // A spreadsheet would take it for a formula.
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\n") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

bool MixesModes(const std::vector<Json>& rows) {
  std::set<Json> modes;
  for (const Json& row : rows) modes.insert({row.at("mode"), row.at("mode_before_retry")});
  return (modes.contains("exact") || modes.contains("upper_bound")) && modes.contains("sampled");
}

// For people, a mean and its interval share a cell.
Json AsTextRow(const RunSummary& summary) {
  Json row = summary.heading;
  for (const auto& [key, value] : row.items()) {
    if (value.is_number()) value = Dump(value);
  }
  for (const auto& [name, mean, seeds, value] : summary.figures) {
    std::string text = TextCell(value == "mixed" && mean ? Json(mean->estimate) : value);
    if (mean && value == "mixed") {
      absl::StrAppend(&text, " (", TextCell(mean->low), " to ", TextCell(mean->high), ")");
    }
    if (seeds > 0 && seeds != summary.heading["seeds"]) absl::StrAppend(&text, " in ", seeds);
    row[name] = text;
  }
  return row;
}

absl::Status Results(const Globals& globals, const ResultsArgs& args) {
  return PrintResults(globals, args.runs, {args.json ? "json" : args.format, args.summary});
}

}  // namespace

absl::Status PrintResults(const ClientOptions& options, const std::vector<std::string>& runs,
                          const ResultsFormat& how) {
  const std::string& format = how.format;
  std::vector<Json> rows;
  for (const std::string& run : runs) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Json> own, ResultRows(options, run));
    rows.insert(rows.end(), own.begin(), own.end());
  }
  const bool mixes_modes = MixesModes(rows);
  if (how.summary) {
    AGON_ASSIGN_OR_RETURN(const std::vector<RunSummary> summaries, SummarizeRuns(options, runs));
    rows.clear();
    for (const RunSummary& summary : summaries) {
      rows.push_back(format == "table" ? AsTextRow(summary) : summary.AsRow());
    }
  }
  if (format == "json") {
    PrintJson(rows);
  } else if (format == "csv") {
    for (const auto& row : Tabulate(rows, CsvCell)) std::cout << absl::StrJoin(row, ",") << '\n';
  } else {
    Cells table = Tabulate(rows, TextCell);
    for (std::string& heading : table.front()) absl::AsciiStrToUpper(&heading);
    PrintTable(table);
  }
  if (mixes_modes) {
    (format == "table" ? std::cout : std::cerr)
        << "These rows mix exact and sampled NashConv. A sampled value counts only the deviations "
           "that were found, so the two do not compare.\n";
  }
  return absl::OkStatus();
}

void AddResultsCommand(Cli& cli) {
  auto [command, args] = cli.Add("results", "Print one row of figures for each trial", Results);
  command.Repeated("RUN", args.runs, "Run ids, or run directories");
  command.Choice("--format", args.format, {"table", "csv", "json"}, "How to print the rows");
  command.Flag("--summary", args.summary,
               "One row a run: the keys that differ, and means with 95% intervals over seeds");
  command.Flag("--json", args.json, "The same as --format json");
}

}  // namespace agon

// results.

#include <iostream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/run_queries.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

using Cells = std::vector<std::vector<std::string>>;

struct ResultsArgs {
  std::vector<std::string> runs;
  std::string format = "table";
  bool json = false;
};

// Every row's keys. Each new one goes after the key that it follows in its own row.
std::vector<std::string> ColumnsOf(const Json& rows) {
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

Cells Tabulate(const Json& rows, std::string (*cell)(const Json&)) {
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

bool MixesModes(const Json& rows) {
  std::set<Json> modes;
  for (const Json& row : rows) modes.insert({row.at("mode"), row.at("mode_before_retry")});
  return (modes.contains("exact") || modes.contains("upper_bound")) && modes.contains("sampled");
}

absl::Status Results(const Globals& globals, const ResultsArgs& args) {
  Json rows = Json::array();
  for (const std::string& run : args.runs) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Json> own, ResultRows(globals, run));
    for (const Json& row : own) rows.push_back(row);
  }
  const std::string format = args.json ? "json" : args.format;
  if (format == "json") {
    PrintJson(rows);
  } else if (format == "csv") {
    for (const auto& row : Tabulate(rows, CsvCell)) std::cout << absl::StrJoin(row, ",") << '\n';
  } else {
    Cells table = Tabulate(rows, TextCell);
    for (std::string& heading : table.front()) absl::AsciiStrToUpper(&heading);
    PrintTable(table);
  }
  if (MixesModes(rows)) {
    (format == "table" ? std::cout : std::cerr)
        << "These rows mix exact and sampled NashConv. A sampled value counts only the deviations "
           "that were found, so the two do not compare.\n";
  }
  return absl::OkStatus();
}

}  // namespace

void AddResultsCommand(Cli& cli) {
  auto [command, args] = cli.Add("results", "Print one row of figures for each trial", Results);
  command.Repeated("RUN", args.runs, "Run ids, or run directories");
  command.Choice("--format", args.format, {"table", "csv", "json"}, "How to print the rows");
  command.Flag("--json", args.json, "The same as --format json");
}

}  // namespace agon

#include "tools/cli/output.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "google/protobuf/json/json.h"
#include "plugins/engine_flags.h"
#include "plugins/flags.h"

namespace agon {
namespace {

std::string ShellWord(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("._-/:").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

}  // namespace

Json ToJson(const google::protobuf::Message& message) {
  std::string text;
  ABSL_CHECK_OK(
      google::protobuf::json::MessageToJsonString(message, &text,
                                                  {.always_print_fields_with_no_presence = true,
                                                   .preserve_proto_field_names = true,
                                                   .unquote_int64_if_possible = true}));
  return Json::parse(text);
}

void PrintJson(const Json& json) { std::cout << Dump(json) << '\n' << std::flush; }

void PrintTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], OnOneLine(row[i]).size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppendFormat(&line, "%-*s  ", widths[i], OnOneLine(row[i]));
    std::cout << absl::StripTrailingAsciiWhitespace(line) << '\n';
  }
}

std::string DescribeReturn(double value) {
  // Below 1e-13, it is taken for a rounding error.
  if (std::abs(value) <= 1e-13) value = 0;
  const bool tiny = value != 0 && std::abs(value) < 1e-4;
  return tiny ? absl::StrFormat("%.2e", value) : absl::StrFormat("%.6f", value);
}

void PrintValues(const std::vector<double>& values,
                 const std::vector<double>& best_response_values) {
  std::vector<std::vector<std::string>> rows = {{"AGENT", "VALUE", "BEST RESPONSE", "GAIN"}};
  for (size_t i = 0; i < values.size(); ++i) {
    rows.push_back({absl::StrCat(i), DescribeReturn(values[i]),
                    DescribeReturn(best_response_values[i]),
                    DescribeReturn(best_response_values[i] - values[i])});
  }
  PrintTable(rows);
}

std::string DescribeDuration(absl::Duration duration) {
  const int64_t seconds = absl::ToInt64Seconds(duration);
  if (seconds < 60) return absl::StrCat(seconds, "s");
  if (seconds < 3600) return absl::StrFormat("%dm%02ds", seconds / 60, seconds % 60);
  return absl::StrFormat("%dh%02dm", seconds / 3600, seconds / 60 % 60);
}

std::string DescribeProgress(const v1::RunStatus& status) {
  int64_t games = 0;
  double rate = 0;
  for (const v1::TrialStatus& trial : status.trials()) {
    games += trial.games();
    if (trial.done() < trial.total()) rate += trial.games_per_second();
  }
  std::string line = absl::StrFormat("%d/%d %s", status.done(), status.total(), status.unit());
  if (games > 0) absl::StrAppend(&line, ", ", games, " games");
  if (rate > 0 && status.state() == "running") absl::StrAppendFormat(&line, ", %.0f games/s", rate);
  return line;
}

std::string ResumeCommand(const std::string& run, const std::string& coordinator) {
  const char* program = secure_getenv("AGON_INVOKED_AS");
  const std::string plugins = PluginFlags::ExportedFolders();
  std::string engines;
  for (const std::string& definition : EngineFlags::ExportedDefinitions())
    absl::StrAppend(&engines, " --engine ", ShellWord(definition));
  return absl::StrCat(ShellWord(program != nullptr ? program : "agon"),
                      coordinator.empty() ? "" : " --coordinator " + ShellWord(coordinator),
                      plugins.empty() ? "" : " --plugin-dir " + ShellWord(plugins), engines,
                      " resume ", run.starts_with('-') ? "-- " : "", ShellWord(run));
}

}  // namespace agon

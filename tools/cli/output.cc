#include "tools/cli/output.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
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

#include "tools/cli/position_lines.h"

#include <fstream>
#include <iostream>

#include "absl/strings/str_split.h"
#include "base/files.h"
#include "base/text.h"
#include "games/moves.h"

namespace agon {
namespace {

constexpr size_t kMaxLineBytes = 1 << 16;
constexpr size_t kMaxFileBytes = 1 << 30;

using LineVisitor = std::function<void(std::string_view)>;

// Passes on each line as soon as it is complete. A line past the limit is cut just after it.
void StreamLines(std::istream& input, const LineVisitor& visit) {
  std::string line;
  bool after_return = false;
  for (char c = 0; input.get(c);) {
    if (std::exchange(after_return, c == '\r') && c == '\n') continue;
    if (c == '\n' || c == '\r') {
      visit(std::exchange(line, ""));
    } else if (line.size() <= kMaxLineBytes) {
      line += c;
    }
  }
  if (!line.empty()) visit(line);
}

absl::Status ForEachLine(const std::string& source, const LineVisitor& visit) {
  std::error_code error;
  if (source == "-" || std::filesystem::is_fifo(source, error)) {
    std::ifstream pipe;
    if (source != "-") pipe.open(source);
    StreamLines(source == "-" ? std::cin : pipe, visit);
    return absl::OkStatus();
  }
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(source, kMaxFileBytes));
  AGON_ASSIGN_OR_RETURN(std::string text, Annotate(DecodeText(bytes), source));
  if (text.empty()) return absl::OkStatus();
  if (text.back() == '\n') text.pop_back();
  for (const std::string_view line : absl::StrSplit(text, '\n')) visit(line);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<State>> ReadPosition(const Game& game, std::string_view line) {
  line = line.substr(0, line.find('\t'));
  if (line.size() > kMaxLineBytes) {
    return absl::InvalidArgumentError(absl::StrCat("longer than ", kMaxLineBytes, " bytes"));
  }
  AGON_ASSIGN_OR_RETURN(const std::string moves, DecodeText(line));
  return ReplayMoves(game, moves);
}

}  // namespace

absl::Status AnswerPositions(const Game& game, const std::string& source,
                             const std::function<absl::StatusOr<Json>(const State&)>& answer,
                             const std::function<std::string(const Json&)>& format) {
  int64_t lines = 0;
  int64_t bad_lines = 0;
  std::string first_error;
  AGON_RETURN_IF_ERROR(ForEachLine(source, [&](std::string_view line) {
    ++lines;
    const absl::StatusOr<std::unique_ptr<State>> state = ReadPosition(game, line);
    const absl::StatusOr<Json> json = state.ok() ? answer(**state) : state.status();
    if (!json.ok() && bad_lines++ == 0) {
      first_error = absl::StrCat("line ", lines, ": ", json.status().message());
    }
    std::cout << format(json.ok() ? *json : Json{{"error", json.status().message()}}) << '\n'
              << std::flush;
  }));
  if (bad_lines == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(bad_lines, " of ", lines, " positions could not be used; ", first_error));
}

}  // namespace agon

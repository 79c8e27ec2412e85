#include "report/row_sample.h"

#include <algorithm>

namespace agon {

std::vector<int64_t> SpreadIndexes(int64_t count, int most) {
  std::vector<int64_t> chosen(std::clamp<int64_t>(count, 0, most));
  for (int64_t i = 1; i < std::ssize(chosen); ++i) {
    chosen[i] = i * (count - 1) / (std::ssize(chosen) - 1);
  }
  return chosen;
}

void RowSample::Add(std::string_view piece) {
  for (size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
    unfinished_line_.append(piece.substr(0, end));
    AddLine(unfinished_line_);
    unfinished_line_.clear();
    piece.remove_prefix(end + 1);
  }
  unfinished_line_.append(piece);
}

Json RowSample::RowsOf(int64_t seed) const {
  Json rows = Json::array();
  if (!kinds_.contains(seed)) return rows;
  for (const auto& [sections, kind] : kinds_.at(seed)) {
    std::vector<std::string_view> lines(kind.lines.begin(), kind.lines.end());
    if (lines.back() != kind.last_line) lines.push_back(kind.last_line);
    for (const int64_t index : SpreadIndexes(std::ssize(lines), most_)) {
      Json row = Json::parse(lines[index]);
      for (const char* unused : {"model", "timings", "warnings"}) row.erase(unused);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

void RowSample::AddLine(const std::string& line) {
  const Json row = Json::parse(line);
  const int64_t seed = row.at("seed");
  if (seed >= end_seed_) return;
  std::string sections;
  for (const auto& item : row.items()) sections += item.key();

  Kind& kind = kinds_[seed][sections];
  kind.last_line = line;
  if (kind.seen++ % kind.stride != 0) return;
  kind.lines.push_back(line);
  if (std::ssize(kind.lines) < int64_t{2} * most_) return;
  for (size_t i = 1; 2 * i < kind.lines.size(); ++i) kind.lines[i] = std::move(kind.lines[2 * i]);
  kind.lines.resize(most_);
  kind.stride *= 2;
}

}  // namespace agon

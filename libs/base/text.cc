#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/json.h"
#include "rapidjson/encodedstream.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/stringbuffer.h"

namespace agon {
namespace {

constexpr size_t kMaxQuoted = 80;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// A slip of one letter in three, a part of the name, or the same beginning.
bool IsNear(std::string_view text, std::string_view name) {
  constexpr size_t kTellingLength = 5;
  if (EditDistance(text, name) <= std::max<size_t>(1, (text.size() + 1) / 3)) return true;
  return text.size() >= kTellingLength &&
         (absl::StrContains(name, text) || name.starts_with(text.substr(0, kTellingLength + 1)));
}

// RapidJSON tells the encoding, by a byte-order mark or by where the zero bytes are.
std::optional<std::string> Transcode(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  if (input.GetType() == rapidjson::kUTF8) return std::string(bytes);
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  rapidjson::StringBuffer text;
  while (input.Peek() != 0) {
    if (!Transcoder::Transcode(input, text)) return std::nullopt;
  }
  if (memory.Tell() < bytes.size()) return std::nullopt;
  return text.GetString();
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  const std::optional<std::string> text = Transcode(bytes);
  if (!text || absl::StrContains(*text, '\0')) {
    return absl::InvalidArgumentError("not a text file in UTF-8 or UTF-16");
  }
  return absl::StrReplaceAll(
      *text, {{"\xef\xbb\xbf", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\xc2\xa0", " "}, {"\x1a", ""}});
}

std::string ToUtf8(std::string_view text) { return Json::parse(Dump(text)).get<std::string>(); }

std::string_view LastLine(std::string_view text) {
  const std::string_view lines = absl::StripTrailingAsciiWhitespace(text);
  return lines.substr(lines.rfind('\n') + 1);
}

std::string Quote(std::string_view text) {
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kMaxQuoted)),
                      text.size() > kMaxQuoted ? "...\"" : "\"");
}

std::string OnOneLine(std::string_view text) {
  std::string line;
  for (const char c : text) {
    absl::StrAppend(&line, absl::ascii_iscntrl(c) ? absl::CHexEscape({&c, 1}) : std::string(1, c));
  }
  return line;
}

std::string DidYouMean(std::string_view text, std::span<const std::string> names,
                       std::string_view plural) {
  const std::string lower = absl::AsciiStrToLower(text.substr(0, kMaxQuoted));
  const std::string* nearest = nullptr;
  size_t least = SIZE_MAX;
  for (const std::string& name : names) {
    const std::string lower_name = absl::AsciiStrToLower(name);
    const size_t distance = EditDistance(lower, lower_name);
    if (distance >= least || !IsNear(lower, lower_name)) continue;
    nearest = &name;
    least = distance;
  }
  if (nearest != nullptr) return absl::StrCat("; did you mean ", Quote(*nearest), "?");
  if (names.empty()) return absl::StrCat("; there are no ", plural, ".");
  return absl::StrCat("; the ", plural, " are ", absl::StrJoin(names, ", "), ".");
}

}  // namespace agon

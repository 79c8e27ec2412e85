#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/json.h"

namespace agon {
namespace {

constexpr size_t kMaxQuoted = 80;

void AppendUtf8(uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int tail = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>((0xff80U >> tail) | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

absl::StatusOr<std::string> FromUtf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) return absl::InvalidArgumentError("truncated UTF-16 text");
  const auto unit = [&](size_t at) -> uint32_t {
    const uint32_t first = static_cast<uint8_t>(bytes[at]);
    const uint32_t second = static_cast<uint8_t>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(code, text);
  }
  return text;
}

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

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  std::string text(bytes);
  if (bytes.size() >= 2) {
    const bool big_endian = bytes.starts_with("\xfe\xff") || bytes[0] == '\0';
    if (big_endian || bytes.starts_with("\xff\xfe") || bytes[1] == '\0') {
      AGON_ASSIGN_OR_RETURN(text, FromUtf16(bytes, big_endian));
    }
  }
  if (text.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("not a text file in UTF-8 or UTF-16");
  }
  return absl::StrReplaceAll(
      text, {{"\xef\xbb\xbf", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\xc2\xa0", " "}, {"\x1a", ""}});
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

std::string DidYouMean(std::string_view text, std::span<const std::string> names) {
  if (names.empty()) return "";
  const std::string lower = absl::AsciiStrToLower(text.substr(0, kMaxQuoted));
  const auto nearest = std::ranges::min_element(
      names, {}, [&](const std::string& name) { return EditDistance(lower, name); });
  return absl::StrCat("; did you mean ", Quote(*nearest), "?");
}

}  // namespace agon

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace agon {

// A text file's bytes as UTF-8 with "\n" line ends and plain spaces for no-break ones. Accepts
// UTF-8 and UTF-16, with or without a byte-order mark. Other bytes over 127 pass unchanged.
absl::StatusOr<std::string> DecodeText(std::string_view bytes);

// `text` with whatever is not UTF-8 replaced, as a proto string requires.
std::string ToUtf8(std::string_view text);

// The last line that is not blank.
std::string_view LastLine(std::string_view text);

// User input in double quotes, escaped and shortened so that it is safe in any message.
std::string Quote(std::string_view text);

// With line ends and other control characters escaped, for a log or a table.
std::string OnOneLine(std::string_view text);

// Ends a sentence about an unknown name: "; did you mean "X"?" if one of `names` is near to `text`,
// and otherwise "; the `plural` are X, Y."
std::string DidYouMean(std::string_view text, std::span<const std::string> names,
                       std::string_view plural);

}  // namespace agon

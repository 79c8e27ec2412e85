#include "tools/cli/file_formats.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace agon {

absl::Status CheckExtension(const Path& file, std::span<const std::string_view> extensions) {
  const std::string given = absl::AsciiStrToLower(file.extension().native());
  // The end of "model-v1.2" is no extension.
  const bool names_a_format = std::ranges::any_of(given, absl::ascii_isalpha);
  if (!names_a_format || std::ranges::count(extensions, given) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("cannot write ", file.string(),
                                                 ": this command writes only ",
                                                 absl::StrJoin(extensions, " or "), " files"));
}

}  // namespace agon

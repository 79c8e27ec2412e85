#pragma once

#include <functional>
#include <string>

#include "agon/game.h"
#include "base/json.h"
#include "base/status.h"

namespace agon {

// Reads one move list a line from `source` ("-" is standard input), ignoring text after a tab.
// Prints one flushed line for each: `format` of the answer, or of {"error": ...}. A bad line does
// not stop it, but makes the result InvalidArgument.
absl::Status AnswerPositions(const Game& game, const std::string& source,
                             const std::function<absl::StatusOr<Json>(const State&)>& answer,
                             const std::function<std::string(const Json&)>& format);

}  // namespace agon

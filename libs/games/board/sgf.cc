#include "games/board/sgf.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "games/board/go.h"
#include "games/moves.h"

namespace agon {
namespace {

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"]", "\\]"}, {"\n", " "}, {"\r", " "}});
}

// SGF counts rows from the top, and leaves a pass empty.
std::string Point(Action action, int size) {
  if (action == size * size) return "";
  return {static_cast<char>('a' + action % size),
          static_cast<char>('a' + size - 1 - action / size)};
}

}  // namespace

absl::StatusOr<std::string> ToSgf(const Game& game, std::span<const Action> actions,
                                  std::string_view name) {
  if (!IsGo(game)) {
    return absl::InvalidArgumentError("SGF is for Go, but this is " + game.info().spec);
  }
  const int size = game.info().rows;
  const std::unique_ptr<State> state = game.NewState();
  const float komi = Komi(game);
  std::string moves;
  for (const Action action : actions) {
    const char colour = state->moves_played() % 2 == 0 ? 'B' : 'W';
    AGON_RETURN_IF_ERROR(PlayIfLegal(game, *state, action));
    absl::StrAppendFormat(&moves, ";%c[%s]", colour, Point(action, size));
  }
  const std::string result = state->outcome() ? absl::StrCat("RE[", GoResult(*state), "]") : "";
  // Chinese rules also count area and forbid a repeated position, but allow no suicide.
  const char* rules = absl::StrContains(game.info().spec, "suicide=0") ? "Chinese" : "Tromp-Taylor";
  return absl::StrFormat("(;FF[4]GM[1]CA[UTF-8]SZ[%d]KM[%g]RU[%s]GN[%s]%s%s)", size, komi, rules,
                         Escape(name), result, moves);
}

std::string GoResult(const State& state) {
  const std::array<float, 2> scores = state.Scores();
  const float lead = scores[0] - scores[1];
  return lead == 0 ? "0" : absl::StrCat(lead > 0 ? "B+" : "W+", std::abs(lead));
}

}  // namespace agon

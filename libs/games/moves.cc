#include "games/moves.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "games/move_list.h"

namespace agon {
namespace {

// Keeps one state and one action list a level, so that counting does not allocate.
struct PerftLevel {
  std::unique_ptr<State> state;
  std::vector<Action> actions;
};

uint64_t CountPaths(std::span<PerftLevel> levels) {
  PerftLevel& level = levels.front();
  if (level.state->outcome()) return 0;
  level.state->LegalActions(level.actions);
  if (levels.size() == 1) return level.actions.size();
  uint64_t count = 0;
  for (const Action action : level.actions) {
    levels[1].state->CopyFrom(*level.state);
    levels[1].state->Play(action);
    count += CountPaths(levels.subspan(1));
  }
  return count;
}

}  // namespace

absl::Status PlayIfLegal(const Game& game, State& state, Action action) {
  if (action < 0 || action >= game.info().num_all_actions()) {
    return absl::InvalidArgumentError(absl::StrCat("there is no action number ", action));
  }
  std::vector<Action> legal;
  if (!state.outcome()) state.LegalActions(legal);
  if (std::ranges::binary_search(legal, action)) {
    state.Play(action);
    return absl::OkStatus();
  }
  const std::string move =
      absl::StrCat("move ", state.moves_played() + 1, " (", game.ActionName(action), ")");
  if (legal.empty()) return absl::InvalidArgumentError(move + " comes after the end of the game");
  return absl::InvalidArgumentError(absl::StrCat(
      move, " is illegal; the legal moves are ",
      absl::StrJoin(legal, " ",
                    [&](std::string* out, Action each) { out->append(game.ActionName(each)); })));
}

absl::StatusOr<Action> ParseMove(const Game& game, std::string_view name) {
  const absl::StatusOr<std::vector<Action>> moves = ReadMoveList(game, name);
  if (moves.ok() && moves->size() == 1) return moves->front();
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(name), " is not a move in ", game.info().spec));
}

std::optional<Action> ImpliedPass(const Game& game, const State& state) {
  if (!game.info().implied_passes || state.outcome()) return std::nullopt;
  std::vector<Action> legal;
  state.LegalActions(legal);
  if (legal.size() == 1 && game.ActionName(legal[0]) == "pass") return legal[0];
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<State>> ReplayMoves(const Game& game, std::string_view moves,
                                                   std::vector<Action>* played) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Action> actions, ReadMoveList(game, moves));
  std::unique_ptr<State> state = game.NewState();
  const auto play = [&](Action action) {
    if (played != nullptr) played->push_back(action);
    return PlayIfLegal(game, *state, action);
  };
  for (const Action action : actions) {
    const Action pass = ImpliedPass(game, *state).value_or(action);
    if (pass != action) AGON_RETURN_IF_ERROR(play(pass));
    AGON_RETURN_IF_ERROR(play(action));
  }
  return state;
}

std::string_view SeatName(Player player) {
  constexpr PerPlayer<std::string_view> kNames = {"first", "second", "third",   "fourth",
                                                  "fifth", "sixth",  "seventh", "eighth"};
  return kNames[player];
}

uint64_t Perft(const State& state, int depth) {
  if (depth == 0) return 1;
  std::vector<PerftLevel> levels(depth);
  for (PerftLevel& level : levels) level.state = state.Clone();
  return CountPaths(levels);
}

}  // namespace agon

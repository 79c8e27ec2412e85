#include "board_games/moves.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace agon {
namespace {

// Reads `word` as one name or, failing that, as the only run of names that spells it.
absl::StatusOr<std::vector<Action>> ParseWord(const Game& game,
                                              const std::vector<std::string>& names,
                                              std::string_view word) {
  // readings[i] counts the ways to read word[i:], up to two; first[i] begins one of them.
  std::vector<int> readings(word.size() + 1);
  std::vector<Action> first(word.size());
  readings.back() = 1;
  for (size_t at = word.size(); at-- > 0;) {
    for (Action action = 0; action < std::ssize(names); ++action) {
      const std::string& name = names[action];
      if (!absl::StartsWithIgnoreCase(word.substr(at), name)) continue;
      if (name.size() == word.size()) return std::vector{action};
      if (readings[at + name.size()] == 0) continue;
      readings[at] = std::min(2, readings[at] + readings[at + name.size()]);
      first[at] = action;
    }
  }
  if (readings[0] == 0) {
    return absl::InvalidArgumentError(absl::StrCat(Quote(word), " is not a list of moves in ",
                                                   game.info().spec, ", whose moves look like ",
                                                   names.front(), " and ", names.back()));
  }
  if (readings[0] > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(word), " is ambiguous; put spaces between the moves"));
  }
  std::vector<Action> actions;
  for (size_t at = 0; at < word.size(); at += names[first[at]].size()) actions.push_back(first[at]);
  return actions;
}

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
  if (action < 0 || action >= game.info().num_actions) {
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
  for (Action action = 0; action < game.info().num_actions; ++action) {
    if (absl::EqualsIgnoreCase(name, game.ActionName(action))) return action;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(name), " is not a move in ", game.info().spec));
}

absl::StatusOr<std::unique_ptr<State>> ReplayMoves(const Game& game, std::string_view moves) {
  std::vector<std::string> names(game.info().num_actions);
  for (Action action = 0; action < std::ssize(names); ++action) {
    names[action] = game.ActionName(action);
  }
  std::unique_ptr<State> state = game.NewState();
  std::vector<Action> legal;
  for (const std::string_view word :
       absl::StrSplit(moves, absl::ByAnyChar(" ,"), absl::SkipEmpty())) {
    AGON_ASSIGN_OR_RETURN(const std::vector<Action> actions, ParseWord(game, names, word));
    for (const Action action : actions) {
      if (game.info().implied_passes && !state->outcome()) {
        state->LegalActions(legal);
        if (legal.size() == 1 && legal[0] != action && names[legal[0]] == "pass")
          state->Play(legal[0]);
      }
      AGON_RETURN_IF_ERROR(PlayIfLegal(game, *state, action));
    }
  }
  return state;
}

uint64_t Perft(const State& state, int depth) {
  if (depth == 0) return 1;
  std::vector<PerftLevel> levels(depth);
  for (PerftLevel& level : levels) level.state = state.Clone();
  return CountPaths(levels);
}

}  // namespace agon

#include "play/gtp/board.h"

#include "base/status.h"
#include "games/board/go.h"
#include "games/moves.h"

namespace agon::gtp {

Board::Board(const Game& game) : game_(game), komi_(IsGo(game) ? Komi(game) : 0) { Clear(); }

absl::StatusOr<Board::Line> Board::TurnOf(Player player) {
  Line line{position().Clone(), lines_.back().moves, lines_.back().origin};
  State& state = *line.position;
  if (state.outcome() || state.mover() == player) return line;
  if (IsGo(game_)) {
    GoPosition::Of(state).SetMover(player);
    line.origin = ++origins_;
    return line;
  }
  const std::optional<Action> pass = ImpliedPass(game_, state);
  if (!pass) return absl::InvalidArgumentError("illegal move: it is the other colour's turn");
  state.Play(*pass);
  line.moves.push_back(*pass);
  return line;
}

absl::Status Board::Play(Player player, Action action) {
  AGON_ASSIGN_OR_RETURN(Line line, TurnOf(player));
  State& state = *line.position;
  // Controllers have both sides pass when neither can move.
  const bool idle_pass = state.outcome() && game_.ActionName(action) == "pass";
  if (!idle_pass) {
    const bool legal =
        IsGo(game_) ? GoPosition::Of(state).Impose(action) : PlayIfLegal(game_, state, action).ok();
    if (!legal) return absl::InvalidArgumentError("illegal move");
    line.moves.push_back(action);
  }
  lines_.push_back(std::move(line));
  return absl::OkStatus();
}

absl::Status Board::Undo() {
  if (lines_.size() == 1) return absl::InvalidArgumentError("cannot undo");
  lines_.pop_back();
  return absl::OkStatus();
}

void Board::StartFrom(std::unique_ptr<State> position) {
  if (IsGo(game_)) {
    GoPosition::Of(*position).SetKomi(komi_);
    GoPosition::Of(*position).AvoidSuicide();
  }
  lines_.clear();
  lines_.push_back({.position = std::move(position), .origin = ++origins_});
}

void Board::SetKomi(float komi) {
  komi_ = komi;
  for (Line& line : lines_) {
    GoPosition::Of(*line.position).SetKomi(komi);
    line.origin = ++origins_;
  }
}

}  // namespace agon::gtp

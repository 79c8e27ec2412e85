#include "play/gtp/outside_engine.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "games/board/go.h"
#include "games/moves.h"
#include "play/gtp/engine_process.h"
#include "plugins/engine_flags.h"

namespace agon::gtp {
namespace {

class OutsidePolicy final : public Policy {
 public:
  OutsidePolicy(const Game& game, std::string name, std::unique_ptr<EngineProcess> process)
      : game_(game), name_(std::move(name)), process_(std::move(process)) {}

  absl::Status SetUp() {
    const GameInfo& info = game_.info();
    const std::string rows = info.rows == info.columns ? "" : absl::StrCat(" ", info.rows);
    AGON_RETURN_IF_ERROR(process_->Ask(absl::StrCat("boardsize ", info.columns, rows)).status());
    return NewGame();
  }

  Action Act(Turn& turn) override {
    const absl::StatusOr<Action> action = Choose(turn);
    if (action.ok()) return *action;
    std::string message =
        absl::StrCat(name_, ": ", action.status().message(), "; the game's moves were:");
    for (const Action move : turn.History()) absl::StrAppend(&message, " ", game_.ActionName(move));
    throw std::runtime_error(message);
  }

 private:
  absl::Status NewGame() {
    position_ = game_.NewState();
    moves_.clear();
    AGON_RETURN_IF_ERROR(process_->Ask("clear_board").status());
    return IsGo(game_) ? process_->Ask(absl::StrCat("komi ", Komi(game_))).status()
                       : absl::OkStatus();
  }

  // Tells the program the moves that it has not seen.
  absl::Status CatchUp(const std::vector<Action>& history) {
    if (std::ranges::mismatch(moves_, history).in1 != moves_.end()) AGON_RETURN_IF_ERROR(NewGame());
    for (const Action action : std::span(history).subspan(moves_.size())) {
      if (!ImpliedPass(game_, *position_)) {
        AGON_RETURN_IF_ERROR(process_
                                 ->Ask(absl::StrCat("play ", ColourName(position_->mover()), " ",
                                                    game_.ActionName(action)))
                                 .status());
      }
      position_->Play(action);
      moves_.push_back(action);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Action> Choose(Turn& turn) {
    if (const std::optional<Action> pass = ImpliedPass(game_, *turn.position())) return *pass;
    AGON_RETURN_IF_ERROR(CatchUp(turn.History()));
    AGON_ASSIGN_OR_RETURN(const std::string answer,
                          process_->Ask(absl::StrCat("genmove ", ColourName(turn.player()))));
    if (absl::EqualsIgnoreCase(answer, "resign")) {
      AGON_RETURN_IF_ERROR(NewGame());
      return kResign;
    }
    AGON_ASSIGN_OR_RETURN(const Action action, ParseMove(game_, answer));
    AGON_RETURN_IF_ERROR(PlayIfLegal(game_, *position_, action));
    moves_.push_back(action);
    return action;
  }

  const Game& game_;
  const std::string name_;
  std::unique_ptr<EngineProcess> process_;
  // The game as the program has it.
  std::unique_ptr<State> position_;
  std::vector<Action> moves_;
};

}  // namespace

bool IsOutsideEngine(std::string_view player) {
  return player.starts_with(kCommandPrefix) || player.starts_with(kEnginePrefix);
}

absl::StatusOr<std::string> CommandOf(std::string_view player) {
  if (absl::ConsumePrefix(&player, kCommandPrefix)) return std::string(player);
  return DefinedEngine(absl::StripPrefix(player, kEnginePrefix));
}

absl::StatusOr<std::unique_ptr<Contestant>> OutsideEngine(const Game& game,
                                                          const std::string& player,
                                                          const std::stop_token& stop) {
  AGON_RETURN_IF_ERROR(CheckFitsProtocol(game.info()));
  AGON_ASSIGN_OR_RETURN(const std::string command, CommandOf(player));
  const std::string name = OnOneLine(player);
  AGON_ASSIGN_OR_RETURN(auto process,
                        Annotate(EngineProcess::Start(command, EnginePatience(), stop), name));
  auto policy = std::make_shared<OutsidePolicy>(game, name, std::move(process));
  AGON_RETURN_IF_ERROR(Annotate(policy->SetUp(), name));
  return EngineContestant(std::move(policy));
}

}  // namespace agon::gtp

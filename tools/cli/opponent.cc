#include "tools/cli/opponent.h"

#include "absl/strings/str_format.h"
#include "base/text.h"
#include "games/moves.h"

namespace agon {
namespace {

class SearchingOpponent final : public Opponent {
 public:
  explicit SearchingOpponent(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  const Game& game() const override { return engine_->game(); }
  std::shared_ptr<Policy> PolicyFor(Player /*seat*/) override { return engine_; }

  std::string Hint(Turn& turn) override {
    const Analysis result = engine_->Follow(*turn.position(), turn.History());
    return absl::StrFormat("%s (your value: %+.2f%s)", game().ActionName(result.best),
                           engine_->ExpectedReturn(result.value), result.proven ? ", proven" : "");
  }

  std::string RemarkOn(Policy& chooser) const override {
    return absl::StrFormat(" (its value: %+.2f)",
                           engine_->ExpectedReturn(chooser.TakeSearch().value));
  }

 private:
  std::shared_ptr<Engine> engine_;
};

class DrawingOpponent final : public Opponent {
 public:
  explicit DrawingOpponent(std::shared_ptr<const TrainedModel> model)
      : model_(std::move(model)), contestant_(model_->Enter(/*simulations=*/0)) {}

  const Game& game() const override { return *model_->environment().game(); }
  std::shared_ptr<Policy> PolicyFor(Player seat) override { return contestant_->NewPolicy(seat); }

  std::string Hint(Turn& turn) override {
    return game().ActionName(PolicyFor(turn.player())->Act(turn)) + " (one draw from its policy)";
  }

 private:
  std::shared_ptr<const TrainedModel> model_;
  std::unique_ptr<Contestant> contestant_;
};

}  // namespace

std::unique_ptr<Opponent> AsOpponent(std::shared_ptr<Engine> engine) {
  return std::make_unique<SearchingOpponent>(std::move(engine));
}

std::unique_ptr<Opponent> AsOpponent(std::shared_ptr<const TrainedModel> model) {
  return std::make_unique<DrawingOpponent>(std::move(model));
}

std::string Verdict(const Game& game, const State& state, Player seat) {
  const Outcome end = state.outcome().value_or(Outcome());
  std::string verdict = end.winner == seat ? "You win" : "Agon wins";
  if (end.winner == kNobody) verdict = game.info().players == 2 ? "A draw" : "Nobody wins";
  if (end.winner == kNobody && game.info().payoffs && state.Returns()[seat] != 0)
    verdict = "The game is over";
  absl::StrAppend(&verdict, " (", end.end_reason, ").");
  if (game.info().payoffs) {
    absl::StrAppend(&verdict, " Your return is ", state.Returns()[seat], ".");
  } else if (game.info().players == 2) {
    const float own = state.AllScores()[seat];
    const float others = state.AllScores()[1 - seat];
    // A game without points gives 1 to a winner, and nothing else.
    if (own + others != 0 && own + others != 1)
      absl::StrAppend(&verdict, " You have ", own, " points, and Agon ", others, ".");
  }
  return verdict;
}

absl::StatusOr<Action> LegalMove(const Game& game, const State& state, std::string_view word) {
  absl::StatusOr<Action> action = ParseMove(game, word);
  absl::Status status = action.ok() ? PlayIfLegal(game, *state.Clone(), *action) : action.status();
  if (status.ok()) return action;
  if (!game.info().hidden_information) return status;
  // The usual message counts the moves so far, of which some are hidden.
  std::vector<Action> legal;
  state.LegalActions(legal);
  std::string message = absl::StrCat(Quote(word), " is not a move here; the legal ones are");
  for (const Action each : legal) absl::StrAppend(&message, " ", game.ActionName(each));
  return absl::InvalidArgumentError(message);
}

}  // namespace agon

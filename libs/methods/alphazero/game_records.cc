#include "methods/alphazero/game_records.h"

#include <algorithm>
#include <cmath>

#include "games/moves.h"

namespace agon::alphazero {
namespace {

std::string_view OutcomeName(const Outcome& outcome) {
  if (outcome.winner == kNobody) return "draw";
  return outcome.winner == 0 ? "first_player_wins" : "second_player_wins";
}

absl::Status Expect(bool holds, std::string_view fault) {
  return holds ? absl::OkStatus() : absl::DataLossError(fault);
}

absl::Status CheckSearch(const State& state, const v1::SearchStatistics& search) {
  std::vector<Action> legal;
  if (!state.outcome()) state.LegalActions(legal);
  double total = 0;
  for (const float share : search.policy()) total += share < 0 ? HUGE_VAL : share;
  return Expect(search.actions_size() == search.policy_size() && std::abs(total - 1) < 1e-3 &&
                    std::abs(search.value()) <= 1 && std::ranges::includes(legal, search.actions()),
                absl::StrCat("the search of move ", search.move() + 1, " is malformed"));
}

// Checks the whole record, and shows `visit` each searched position.
absl::Status Replay(const Game& game, const v1::GameRecord& record,
                    const std::function<void(const State&, const v1::SearchStatistics&)>& visit) {
  AGON_RETURN_IF_ERROR(Expect(record.scores_size() == 2 * record.actions_size(),
                              "it needs two scores for each move"));
  const std::unique_ptr<State> state = game.NewState();
  auto search = record.searches().begin();
  for (int move = 0; move < record.actions_size(); ++move) {
    if (search != record.searches().end() && search->move() == move) {
      AGON_RETURN_IF_ERROR(CheckSearch(*state, *search));
      visit(*state, *search++);
    }
    AGON_RETURN_IF_ERROR(PlayIfLegal(game, *state, record.actions(move)));
    AGON_RETURN_IF_ERROR(
        Expect(state->Scores() == std::array{record.scores(2 * move), record.scores(2 * move + 1)},
               "a score differs from the rules'"));
  }
  AGON_RETURN_IF_ERROR(Expect(search == record.searches().end(), "a search belongs to no move"));
  const std::optional<Outcome> end = state->outcome();
  if (!end) return absl::DataLossError("it stops before the end of the game");
  return Expect(
      record.end_reason() == end->end_reason && record.outcome() == OutcomeName(*end) &&
          std::ranges::equal(record.returns(), std::array{end->ReturnFor(0), end->ReturnFor(1)}),
      "its result differs from the rules'");
}

absl::Status NameGame(const absl::Status& status, const v1::GameRecord& record) {
  return Annotate(status, absl::StrCat("game ", record.id()));
}

}  // namespace

v1::GameRecord ToRecord(const PlayedGame& played) {
  v1::GameRecord record;
  record.set_outcome(OutcomeName(played.outcome));
  record.set_end_reason(played.outcome.end_reason);
  for (const Player player : {0, 1}) {
    record.add_returns(static_cast<float>(played.outcome.ReturnFor(player)));
  }
  for (const PlayedMove& move : played.moves) {
    if (!move.search.actions.empty()) {
      v1::SearchStatistics& search = *record.add_searches();
      search.set_move(record.actions_size());
      search.set_value(move.search.value);
      for (size_t i = 0; i < move.search.actions.size(); ++i) {
        if (move.search.policy[i] == 0) continue;
        search.add_actions(move.search.actions[i]);
        search.add_policy(move.search.policy[i]);
      }
    }
    record.add_actions(move.action);
    record.mutable_scores()->Add(move.scores.begin(), move.scores.end());
  }
  return record;
}

absl::StatusOr<Json> DescribeRecord(const Game& game, const v1::GameRecord& record,
                                    bool with_boards) {
  AGON_RETURN_IF_ERROR(NameGame(Replay(game, record, [](const auto&...) {}), record));
  Json moves = Json::array();
  Json scores = Json::array();
  for (int move = 0; move < record.actions_size(); ++move) {
    moves.push_back(game.ActionName(record.actions(move)));
    scores.push_back({record.scores(2 * move), record.scores(2 * move + 1)});
  }
  Json json = {{"moves", moves}, {"scores", scores}};
  if (!with_boards) return json;
  const std::unique_ptr<State> state = game.NewState();
  json["boards"] = {state->ToString()};
  for (const Action action : record.actions()) {
    state->Play(action);
    json["boards"].push_back(state->ToString());
  }
  return json;
}

absl::StatusOr<Positions> TrainingPositions(const Game& game, const v1::GameRecord& record,
                                            double value_lambda) {
  Positions positions;
  std::vector<double> signs;  // 1 where player 0 moves, else -1.
  const auto add = [&](const State& state, const v1::SearchStatistics& search) {
    const std::span<float> policy = positions.Add(game.info(), state);
    for (int i = 0; i < search.actions_size(); ++i) policy[search.actions(i)] = search.policy(i);
    positions.values.back() = search.value();
    signs.push_back(state.mover() == 0 ? 1 : -1);
  };
  AGON_RETURN_IF_ERROR(NameGame(Replay(game, record, add), record));
  double target = record.returns(0);  // For player 0.
  for (size_t i = positions.size(); i-- > 0;) {
    target = std::lerp(signs[i] * positions.values[i], target, value_lambda);
    positions.values[i] = static_cast<float>(signs[i] * target);
  }
  return positions;
}

}  // namespace agon::alphazero

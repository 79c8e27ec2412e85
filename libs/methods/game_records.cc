#include "methods/game_records.h"

#include <algorithm>
#include <cmath>

#include "games/chance.h"
#include "games/moves.h"
#include "search/values.h"

namespace agon {
namespace {

constexpr int kMostSurprise = 100;

// A limit keeps a few positions from taking most of the samples.
int RecordedSurprise(float surprise) {
  return static_cast<int>(std::lround(kMostSurprise * std::min(1.0F, surprise)));
}

std::string OutcomeName(const Outcome& outcome) {
  if (outcome.winner == kNobody) return "draw";
  return absl::StrCat(SeatName(outcome.winner), "_player_wins");
}

std::span<const float> ScoresAfter(const v1::GameRecord& record, int move, size_t players) {
  return std::span(record.scores().data(), record.scores_size()).subspan(move * players, players);
}

bool HasReturns(const v1::GameRecord& record, std::span<const double> returns) {
  return std::ranges::equal(record.returns(), returns, {}, {},
                            [](double exact) { return static_cast<float>(exact); });
}

absl::Status Expect(bool holds, std::string_view fault) {
  return holds ? absl::OkStatus() : absl::DataLossError(fault);
}

absl::Status CheckSearch(const GameInfo& info, const State& state,
                         const v1::SearchStatistics& search) {
  std::vector<Action> legal;
  if (!state.outcome() && !ChanceMoves(state)) state.LegalActions(legal);
  double total = 0;
  for (const float share : search.policy()) total += share < 0 ? HUGE_VAL : share;
  const bool sound_policy = search.actions_size() == search.policy_size() &&
                            std::abs(total - 1) < 1e-3 &&
                            std::ranges::includes(legal, search.actions());
  const auto is_value = [](float value) { return std::abs(value) <= 1; };
  const bool sound_values = is_value(search.value()) &&
                            search.other_values_size() == ValueCount(info) - 1 &&
                            std::ranges::all_of(search.other_values(), is_value);
  const bool sound_surprise = search.surprise() >= 0 && search.surprise() <= kMostSurprise;
  if (sound_policy && sound_values && sound_surprise) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("the search of move ", search.move() + 1, " is malformed"));
}

absl::Status Replay(const Game& game, const v1::GameRecord& record, const SearchVisitor& visit,
                    State& state) {
  const int players = game.info().players;
  AGON_RETURN_IF_ERROR(Expect(record.scores_size() == players * record.actions_size(),
                              "it needs each player's score for each move"));
  auto search = record.searches().begin();
  for (int move = 0; move < record.actions_size(); ++move) {
    if (search != record.searches().end() && search->move() == move) {
      AGON_RETURN_IF_ERROR(CheckSearch(game.info(), state, *search));
      visit(state, *search++);
    }
    AGON_RETURN_IF_ERROR(PlayIfLegal(game, state, record.actions(move)));
    const PerPlayer<float> scores = state.AllScores();
    AGON_RETURN_IF_ERROR(Expect(
        std::ranges::equal(std::span(scores).first(players), ScoresAfter(record, move, players)),
        "a score differs from the rules'"));
  }
  AGON_RETURN_IF_ERROR(Expect(search == record.searches().end(), "a search belongs to no move"));
  const std::optional<Outcome> end = state.outcome();
  if (!end) return absl::DataLossError("it stops before the end of the game");
  const PerPlayer<double> returns = state.Returns();
  return Expect(record.end_reason() == end->end_reason && record.outcome() == OutcomeName(*end) &&
                    HasReturns(record, std::span(returns).first(players)),
                "its result differs from the rules'");
}

}  // namespace

v1::GameRecord ToRecord(const GameInfo& info, const PlayedGame& played) {
  v1::GameRecord record;
  record.set_outcome(OutcomeName(played.outcome));
  record.set_end_reason(played.outcome.end_reason);
  for (Player player = 0; player < info.players; ++player) {
    record.add_returns(static_cast<float>(played.returns[player]));
  }
  for (const PlayedMove& move : played.moves) {
    if (!move.search.actions.empty()) {
      v1::SearchStatistics& search = *record.add_searches();
      search.set_move(record.actions_size());
      search.set_value(move.search.value);
      search.set_surprise(RecordedSurprise(move.search.surprise));
      for (const float value : move.search.other_values) search.add_other_values(value);
      for (size_t i = 0; i < move.search.actions.size(); ++i) {
        if (move.search.policy[i] == 0) continue;
        search.add_actions(move.search.actions[i]);
        search.add_policy(move.search.policy[i]);
      }
    }
    record.add_actions(move.action);
    record.mutable_scores()->Add(move.scores.begin(), move.scores.begin() + info.players);
  }
  return record;
}

absl::StatusOr<std::unique_ptr<State>> ReplayRecord(const Game& game, const v1::GameRecord& record,
                                                    const SearchVisitor& visit) {
  std::unique_ptr<State> state = game.NewState();
  AGON_RETURN_IF_ERROR(
      Annotate(Replay(game, record, visit, *state), absl::StrCat("game ", record.id())));
  return state;
}

absl::StatusOr<Json> DescribeRecord(const Game& game, const v1::GameRecord& record,
                                    bool with_boards) {
  AGON_RETURN_IF_ERROR(ReplayRecord(game, record, [](const auto&...) {}).status());
  Json moves = Json::array();
  Json scores = Json::array();
  for (int move = 0; move < record.actions_size(); ++move) {
    moves.push_back(game.ActionName(record.actions(move)));
    const std::span<const float> after = ScoresAfter(record, move, game.info().players);
    scores.push_back(std::vector(after.begin(), after.end()));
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

}  // namespace agon

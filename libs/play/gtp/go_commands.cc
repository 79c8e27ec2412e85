#include "play/gtp/go_commands.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/files.h"
#include "base/text.h"
#include "games/board/go.h"
#include "games/board/go_scoring.h"
#include "games/board/sgf.h"
#include "games/board/sgf_reader.h"
#include "games/moves.h"

namespace agon::gtp {
namespace {

constexpr size_t kMostSgfBytes = 64 << 20;

int SizeOf(const Board& board) { return board.game().info().rows; }

std::string NamesOf(const Board& board, std::span<const Action> points) {
  return absl::StrJoin(points, " ", [&](std::string* out, Action point) {
    out->append(board.game().ActionName(point));
  });
}

// The points at which a position has stones.
std::vector<Action> StonesOf(const Board& board) {
  const std::unique_ptr<State> state = board.position().Clone();
  std::vector<Action> stones;
  for (Action point = 0; point < SizeOf(board) * SizeOf(board); ++point) {
    if (GoPosition::Of(*state).StoneAt(point) != kNobody) stones.push_back(point);
  }
  return stones;
}

Answer SetKomi(Board& board, const std::string& word, std::ostream& warnings) {
  float komi = 0;
  if (!absl::SimpleAtof(word, &komi) || !std::isfinite(komi)) {
    return absl::InvalidArgumentError("syntax error");
  }
  board.SetKomi(komi);
  const float usual = Komi(board.game());
  if (komi != usual) warnings << "agon: the model was trained with a komi of " << usual << '\n';
  return "";
}

// The protocol's table: the corners, then the sides, and the centre for an odd count. Empty if a
// board of that size has no such handicap.
std::vector<Action> FixedHandicap(int size, int count) {
  const bool has_middle = size % 2 == 1 && size > 7;
  if (size < 7 || count < 2 || count > (has_middle ? 9 : 4)) return {};
  const int low = size >= 13 ? 3 : 2;
  const int high = size - 1 - low;
  const int middle = size / 2;
  const auto at = [&](int x, int y) { return y * size + x; };
  std::vector points = {at(low, low),    at(high, high),   at(low, high),   at(high, low),
                        at(low, middle), at(high, middle), at(middle, low), at(middle, high)};
  points.resize(count);
  if (count >= 5 && count % 2 == 1) points.back() = at(middle, middle);
  return points;
}

// As many fixed stones as there can be, and then each as far as possible from the edge and the
// others.
std::vector<Action> FreeHandicap(int size, int count) {
  if (count < 2 || count >= size * size) return {};
  std::vector<Action> points;
  for (int fixed = std::min(count, 9); fixed >= 2 && points.empty(); --fixed) {
    points = FixedHandicap(size, fixed);
  }
  const auto room_at = [&](Action point) {
    const int row = point / size;
    const int column = point % size;
    int room = 2 * std::min({row, column, size - 1 - row, size - 1 - column}) + 1;
    for (const Action other : points) {
      room = std::min(room, std::abs(row - other / size) + std::abs(column - other % size));
    }
    return room;
  };
  while (std::ssize(points) < count) {
    Action best = 0;
    for (Action point = 1; point < size * size; ++point) {
      if (room_at(point) > room_at(best)) best = point;
    }
    points.push_back(best);
  }
  return points;
}

absl::Status PlaceHandicap(Board& board, std::span<const Action> points) {
  if (!StonesOf(board).empty()) return absl::InvalidArgumentError("board not empty");
  std::unique_ptr<State> state = board.game().NewState();
  for (const Action point : points) GoPosition::Of(*state).SetStone(point, 0);
  GoPosition::Of(*state).SetMover(1);
  board.StartFrom(std::move(state));
  return absl::OkStatus();
}

Answer ChooseHandicap(Board& board, const std::string& word,
                      std::vector<Action> (*choose)(int, int)) {
  int count = 0;
  if (!absl::SimpleAtoi(word, &count)) return absl::InvalidArgumentError("syntax error");
  const std::vector<Action> points = choose(SizeOf(board), count);
  if (points.empty()) return absl::InvalidArgumentError("invalid number of stones");
  AGON_RETURN_IF_ERROR(PlaceHandicap(board, points));
  return NamesOf(board, points);
}

Answer SetHandicap(Board& board, Words words) {
  const Action pass = SizeOf(board) * SizeOf(board);
  std::vector<Action> points;
  for (const std::string& word : words) {
    const Action point = ParseMove(board.game(), word).value_or(pass);
    if (point == pass || std::ranges::count(points, point) > 0)
      return absl::InvalidArgumentError("bad vertex list");
    points.push_back(point);
  }
  if (points.size() < 2 || std::ssize(points) == pass)
    return absl::InvalidArgumentError("bad vertex list");
  AGON_RETURN_IF_ERROR(PlaceHandicap(board, points));
  return "";
}

Answer FinalScore(const Board& board) {
  return GoResult(*WithoutDeadStones(board.game(), board.position()));
}

// Stones in a seki are listed as alive.
Answer ListByStatus(const Board& board, const std::string& status) {
  if (status == "seki") return "";
  if (status != "dead" && status != "alive") return absl::InvalidArgumentError("syntax error");
  const std::vector<Action> dead = DeadStones(board.game(), board.position());
  std::vector<Action> alive;
  std::ranges::set_difference(StonesOf(board), dead, std::back_inserter(alive));
  return NamesOf(board, status == "dead" ? dead : alive);
}

absl::StatusOr<SgfGame> ReadFirstGame(const std::string& file, int size) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, kMostSgfBytes));
  AGON_ASSIGN_OR_RETURN(const std::string text, DecodeText(bytes));
  std::vector<absl::StatusOr<SgfGame>> games = ReadSgf(text);
  if (games.empty()) return absl::InvalidArgumentError("it holds no SGF");
  if (!games[0].ok() || games[0]->size == size) return std::move(games[0]);
  return absl::InvalidArgumentError(
      absl::StrCat("its size is ", games[0]->size, ", and the model's ", size));
}

// Stops before move number `end`, counted from 1.
absl::Status Replay(const SgfGame& game, int end, Board& board) {
  using Kind = SgfGame::Step::Kind;
  if (game.komi) board.SetKomi(*game.komi);
  board.Clear();
  int number = 0;
  for (const auto& [kind, player, action] : game.steps) {
    if (kind == Kind::kMove) {
      if (++number == end) break;
      AGON_RETURN_IF_ERROR(Annotate(board.Play(player, action), absl::StrCat("move ", number)));
      continue;
    }
    std::unique_ptr<State> state = board.position().Clone();
    if (kind == Kind::kSetStone) GoPosition::Of(*state).SetStone(action, player);
    if (kind == Kind::kSetMover) GoPosition::Of(*state).SetMover(player);
    board.StartFrom(std::move(state));
  }
  return absl::OkStatus();
}

Answer LoadSgf(Board& board, Words words) {
  int end = INT_MAX;
  if (words.size() > 1 && (!absl::SimpleAtoi(words[1], &end) || end < 1)) {
    return absl::InvalidArgumentError("syntax error");
  }
  const absl::StatusOr<SgfGame> game = ReadFirstGame(words[0], SizeOf(board));
  // A file that fails leaves the board as it was.
  Board trial(board.game());
  AGON_RETURN_IF_ERROR(
      Annotate(game.ok() ? Replay(*game, end, trial) : game.status(), "cannot load file"));
  AGON_RETURN_IF_ERROR(Replay(*game, end, board));
  return "";
}

// The position after the mover's pass, or null if that would not end a game of Go.
std::unique_ptr<State> EndedByPass(const Game& game, const State& position) {
  if (!IsGo(game)) return nullptr;
  std::unique_ptr<State> state = position.Clone();
  state->Play(game.info().num_actions - 1);
  return state->outcome() ? std::move(state) : nullptr;
}

float LeadOf(Player player, const State& state) {
  const std::array<float, 2> scores = state.Scores();
  return scores[player] - scores[1 - player];
}

}  // namespace

bool PassWouldLose(const Game& game, const State& position) {
  const std::unique_ptr<State> end = EndedByPass(game, position);
  return end && LeadOf(position.mover(), *WithoutDeadStones(game, position)) < 0;
}

bool PassOnlySeemsSafe(const Game& game, const State& position) {
  const std::unique_ptr<State> end = EndedByPass(game, position);
  return end && LeadOf(position.mover(), *end) >= 0 && PassWouldLose(game, position);
}

Commands GoCommands(Board& board, std::ostream& warnings) {
  return {
      {"final_score", {0, 0, [&](Words) { return FinalScore(board); }}},
      {"final_status_list", {1, 1, [&](Words words) { return ListByStatus(board, words[0]); }}},
      {"fixed_handicap",
       {1, 1, [&](Words words) { return ChooseHandicap(board, words[0], FixedHandicap); }}},
      {"komi", {1, 1, [&](Words words) { return SetKomi(board, words[0], warnings); }}},
      {"loadsgf", {1, 2, [&](Words words) { return LoadSgf(board, words); }}},
      {"place_free_handicap",
       {1, 1, [&](Words words) { return ChooseHandicap(board, words[0], FreeHandicap); }}},
      {"set_free_handicap", {0, SIZE_MAX, [&](Words words) { return SetHandicap(board, words); }}}};
}

}  // namespace agon::gtp

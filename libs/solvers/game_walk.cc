#include "solvers/game_walk.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "games/chance.h"

namespace agon {
namespace {

// Moves that may be listed for each state of the limit.
constexpr int64_t kMovesPerState = 32;

}  // namespace

GameWalk::GameWalk(const Game& game) {
  levels_.push_back({game.NewState()});
  Arrive();
}

bool GameWalk::Next() {
  while (levels_[depth()].next_branch == legal().size()) {
    if (history_.empty()) return false;
    history_.pop_back();
  }
  if (levels_.size() == depth() + 1) levels_.push_back({state().Clone()});
  Level& parent = levels_[depth()];
  history_.push_back(parent.legal[parent.next_branch++]);
  State& child = *levels_[depth()].state;
  child.CopyFrom(*parent.state);
  child.Play(history_.back());
  Arrive();
  return true;
}

bool GameWalk::Skip() {
  levels_[depth()].next_branch = legal().size();
  return Next();
}

void GameWalk::Arrive() {
  Level& level = levels_[depth()];
  level.next_branch = 0;
  level.legal.clear();
  if (!level.state->outcome()) level.state->LegalActions(level.legal);
}

absl::StatusOr<int64_t> CountStates(const Game& game, int64_t limit, const std::stop_token& stop) {
  absl::flat_hash_set<size_t> keys_seen;
  const auto is_repeat = [&](const State& state) {
    if (game.info().hidden_information || ChanceMoves(state)) return false;
    const std::string key = state.InformationState(state.mover());
    const size_t hash = std::hash<std::string>()(key) + state.mover();
    return !key.empty() && !keys_seen.insert(hash).second;
  };
  const int64_t most_moves = kMovesPerState * std::max<int64_t>(limit, 1'000'000);
  int64_t states = 0;
  int64_t moves = 0;
  GameWalk walk(game);
  for (bool descends = true, more = true; more; more = descends ? walk.Next() : walk.Skip()) {
    descends = !walk.legal().empty() && !is_repeat(walk.state());
    if (!descends) continue;
    moves += std::ssize(walk.legal());
    if (++states > limit) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the game's tree has more than ", limit, " positions"));
    }
    if (moves > most_moves) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the game's tree has more than ", most_moves, " moves"));
    }
    if (stop.stop_requested()) return absl::CancelledError("stopped");
  }
  return states;
}

}  // namespace agon

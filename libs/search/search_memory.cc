#include "search/search_memory.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/memory_limit.h"
#include "base/random.h"
#include "base/status.h"
#include "games/chance.h"
#include "search/chance_survey.h"
#include "search/tree.h"

namespace agon {
namespace {

// The most legal actions that a player has in any position of a few random games.
int64_t WidestPosition(const Game& game) {
  constexpr int kGames = 4;
  Rng rng(0);
  int64_t widest = 1;
  std::vector<Action> actions;
  for (int i = 0; i < kGames; ++i) {
    for (const auto state = game.NewState(); !state->outcome();) {
      state->LegalActions(actions);
      if (!ChanceMoves(*state)) widest = std::max<int64_t>(widest, std::ssize(actions));
      state->Play(RandomMove(*state, rng));
    }
  }
  return widest;
}

}  // namespace

int64_t NodesPerSimulation(const GameInfo& info, int64_t legal_actions) {
  if (info.num_chance_actions == 0) return legal_actions;
  // A surveyed outcome also has a correction, and may lead to another draw.
  const int64_t surveyed = std::min(info.num_chance_actions, ChanceSurvey::kMostOutcomes);
  return info.num_chance_actions + surveyed * (legal_actions + 1 + info.num_chance_actions);
}

// A tree that grows is briefly there twice.
absl::StatusOr<double> SearchMemory(const Game& game, int simulations, int64_t searches) {
  constexpr double kTooLittleToMatter = 64 << 20;
  const auto bytes_at = [&](int64_t nodes_per_simulation) {
    return (simulations + 1.0) *
           static_cast<double>(nodes_per_simulation * sizeof(SearchTree::Node) * (searches + 1));
  };
  const GameInfo& info = game.info();
  const double most = bytes_at(NodesPerSimulation(info, info.num_actions));
  if (most < kTooLittleToMatter) return most;
  const int64_t nodes = NodesPerSimulation(info, WidestPosition(game));
  AGON_RETURN_IF_ERROR(CheckFitsInMemory(
      bytes_at(nodes),
      absl::StrCat("searching ", simulations, " simulations a move",
                   searches > 1 ? absl::StrCat(" in ", searches, " games at once") : ""),
      "ask for fewer"));
  if (simulations * nodes < INT_MAX / 2) return bytes_at(nodes);
  return absl::InvalidArgumentError(absl::StrCat("a search of ", info.spec, " may have at most ",
                                                 INT_MAX / 2 / nodes, " simulations"));
}

}  // namespace agon

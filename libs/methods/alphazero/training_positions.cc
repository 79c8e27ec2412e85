#include "methods/alphazero/training_positions.h"

#include <algorithm>
#include <cmath>

#include "search/values.h"

namespace agon::alphazero {

absl::StatusOr<SparsePositions> TrainingPositions(const Game& game, const v1::GameRecord& record,
                                                  double value_lambda, const ScoreBlend& score) {
  SparsePositions positions;
  const ValueCodec codec(game.info());
  struct Searched {
    Player mover;
    Values values;
  };
  std::vector<Searched> searches;
  const auto add = [&](const agon::State& state, const v1::SearchStatistics& search) {
    const std::span<SparsePositions::Share> shares = positions.Add(game.info(), state);
    for (int i = 0; i < search.actions_size(); ++i) {
      std::ranges::lower_bound(shares, search.actions(i), {}, &SparsePositions::Share::action)
          ->probability = search.policy(i);
    }
    positions.surprises.back() = static_cast<uint8_t>(search.surprise());
    Values from_mover_on = {search.value()};
    std::ranges::copy(search.other_values(), from_mover_on.begin() + 1);
    searches.push_back({state.mover(), codec.Read(from_mover_on, state.mover())});
  };
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<State> end, ReplayRecord(game, record, add));
  if (game.info().has_owners) {
    std::vector<Player> owners(size_t{1} * game.info().rows * game.info().columns);
    end->Owners(owners);
    positions.owners.assign(owners.begin(), owners.end());
  }

  // The lambda-return: target[t] = (1 - lambda) searched[t] + lambda target[t + 1].
  PerPlayer<double> returns{};
  std::ranges::copy(record.returns(), returns.begin());
  PerPlayer<double> targets{};
  std::ranges::copy(score.Apply(codec.FromReturns(returns), end->AllScores()), targets.begin());
  for (size_t i = searches.size(); i-- > 0;) {
    Values rounded{};
    for (Player player = 0; player < game.info().players; ++player) {
      targets[player] =
          std::lerp(double{searches[i].values[player]}, targets[player], value_lambda);
      rounded[player] = static_cast<float>(targets[player]);
    }
    codec.Write(rounded, searches[i].mover, std::span(positions.values).subspan(i * codec.count()));
  }
  return positions;
}

}  // namespace agon::alphazero

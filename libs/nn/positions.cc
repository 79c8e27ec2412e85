#include "nn/positions.h"

#include <algorithm>

#include "base/random.h"
#include "games/chance.h"
#include "search/values.h"

namespace agon {
namespace {

template <typename T>
std::span<T> Grow(std::vector<T>& values, size_t count, T fill) {
  values.resize(values.size() + count, fill);
  return std::span(values).last(count);
}

}  // namespace

size_t SparsePositions::bytes() const {
  return encodings.size() + std::span(shares).size_bytes() + std::span(share_ends).size_bytes() +
         std::span(values).size_bytes() + movers.size() + surprises.size() + owners.size();
}

std::span<SparsePositions::Share> SparsePositions::Add(const GameInfo& info, const State& state) {
  state.Encode(Grow<uint8_t>(encodings, info.encoding_size(), 0));
  Grow(values, ValueCount(info), 0.0F);
  movers.push_back(static_cast<int8_t>(state.mover()));
  surprises.push_back(0);
  std::vector<Action> legal;
  state.LegalActions(legal);
  for (const Action action : legal) shares.push_back({action});
  share_ends.push_back(static_cast<uint32_t>(shares.size()));
  return std::span(shares).last(legal.size());
}

void Positions::Add(const GameInfo& info, const SparsePositions& from, size_t index,
                    const Symmetry* symmetry) {
  const size_t width = info.encoding_size();
  const auto encoding = std::span(from.encodings).subspan(index * width, width);
  const std::span<uint8_t> image = Grow<uint8_t>(encodings, width, 0);
  if (symmetry == nullptr) {
    std::ranges::copy(encoding, image.begin());
  } else {
    ApplySymmetry(*symmetry, encoding, image);
  }
  const std::span<float> policy = Grow(policies, info.num_actions, kIllegal);
  for (size_t i = index == 0 ? 0 : from.share_ends[index - 1]; i < from.share_ends[index]; ++i) {
    const auto [action, probability] = from.shares[i];
    policy[symmetry == nullptr ? action : symmetry->actions[action]] = probability;
  }
  const size_t value_count = ValueCount(info);
  std::ranges::copy(std::span(from.values).subspan(index * value_count, value_count),
                    Grow(values, value_count, 0.0F).begin());
  const std::span<float> cells =
      Grow(ownership, info.has_owners ? info.rows * info.columns : 0, kUnknownOwnership);
  for (size_t cell = 0; cell < from.owners.size(); ++cell) {
    const float sign = from.owners[cell] == from.movers[index] ? 1 : -1;
    cells[symmetry == nullptr ? cell : symmetry->cells[cell]] =
        from.owners[cell] == kNobody ? 0 : sign;
  }
  ++count;
}

Positions RandomPositions(const Game& game, size_t count, uint64_t seed) {
  SparsePositions positions;
  Rng rng(seed);
  std::unique_ptr<State> state = game.NewState();
  while (positions.size() < count) {
    if (!ChanceMoves(*state)) positions.Add(game.info(), *state);
    state->Play(RandomMove(*state, rng));
    if (state->outcome()) state = game.NewState();
  }
  Positions batch;
  for (size_t i = 0; i < count; ++i) batch.Add(game.info(), positions, i, /*symmetry=*/nullptr);
  return batch;
}

}  // namespace agon

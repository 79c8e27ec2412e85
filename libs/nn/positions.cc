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

std::span<float> Positions::Add(const GameInfo& info, const State& state) {
  state.Encode(Grow<uint8_t>(encodings, info.encoding_size(), 0));
  Grow(values, ValueCount(info), 0.0F);
  ++count;
  const std::span<float> policy = Grow(policies, info.num_actions, kIllegal);
  std::vector<Action> legal;
  state.LegalActions(legal);
  for (const Action action : legal) policy[action] = 0;
  return policy;
}

void Positions::Add(const GameInfo& info, const Positions& from, size_t index,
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
  for (Action action = 0; action < info.num_actions; ++action) {
    policy[symmetry == nullptr ? action : symmetry->actions[action]] =
        from.policies[index * info.num_actions + action];
  }
  const size_t value_count = ValueCount(info);
  std::ranges::copy(std::span(from.values).subspan(index * value_count, value_count),
                    Grow(values, value_count, 0.0F).begin());
  ++count;
}

Positions RandomPositions(const Game& game, size_t count, uint64_t seed) {
  Positions positions;
  Rng rng(seed);
  std::unique_ptr<State> state = game.NewState();
  while (positions.size() < count) {
    if (!ChanceMoves(*state)) positions.Add(game.info(), *state);
    state->Play(RandomMove(*state, rng));
    if (state->outcome()) state = game.NewState();
  }
  return positions;
}

}  // namespace agon

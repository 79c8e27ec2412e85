#pragma once

// The halls of fame. With a Nash draw, the state also keeps the game between them, whose
// equilibrium weighs the entries, as in PSRO (Lanctot and others, 2017).

#include <optional>

#include "methods/coevolution/series.h"

namespace agon::coevolution {

// What a newcomer to the side's hall must play for that game: a series against each entry of the
// other's. None without a Nash draw.
std::vector<v1::Series> MetaGameSeries(const Arm& arm, Side side, const State& state);

// Adds the side's champion to its hall, in place of the entry `evicted`. `tallies` answer
// MetaGameSeries.
void Admit(const Config& config, Side side, std::optional<int> evicted, const Tallies& tallies,
           State& state);

// The entries that have any weight, the heaviest first. The side's first policy while it has none.
v1::WeightedPolicies NashMixture(const State& state, Side side);

}  // namespace agon::coevolution

#pragma once

// Who plays whom, and what the results are worth.

#include <span>
#include <vector>

#include "methods/coevolution/arm.h"

namespace agon::coevolution {

using Tasks = std::vector<v1::TaskSpec>;
using Results = std::span<const v1::TaskResult>;
using Tallies = google::protobuf::RepeatedPtrField<v1::Tally>;

// The prey's probe has each of these detection radii with damage radius 0, and then with 1.
inline constexpr std::array<int, 4> kProbeDetectionRadii = {4, 6, 8, 10};
inline constexpr int kProbeDamageRadii = 2;

v1::PolicyName Named(const std::string& artifact);
v1::PolicyName ChampionOfBlock(int block);
v1::PolicyName UniformPlay();

// Those whom a side may meet. Without a hall, all come from `population`.
struct Opposition {
  std::vector<v1::PolicyName> population;
  std::vector<v1::PolicyName> hall;
  // Empty if the hall is drawn evenly.
  std::vector<float> hall_weights;
};

// The other side's last generation and hall of fame or, before it has any, its first policy.
Opposition OppositionFor(Side side, const v1::CoevolutionState& state);

// Episodes in the training world, with an opponent drawn for every slot of each.
v1::Series DrawSeries(const Config& config, Side side, const Opposition& opposition, int episodes,
                      uint64_t seed);

// Those of a cell in a matrix. Both sides' cells hold about as many prey's lives.
int MatrixEpisodes(const Config& config, Side side);

// Episodes in the training world, against one opponent.
v1::Series Against(const Config& config, Side side, const v1::PolicyName& opponent, int episodes,
                   uint64_t seed);

// A series for each held-out opponent: in the default predator/prey world, or against uniform play
// in another game.
std::vector<v1::Series> ProbeSeries(const Config& config, Side side,
                                    const v1::CoevolutionState& state, uint64_t seed);

v1::SeriesTask SeriesTaskFor(const Arm& arm, Side side, const v1::PolicyName& policy,
                             std::span<const v1::Series> series, const std::string& history = "");
v1::TaskSpec ToTask(const v1::SeriesTask& task);

// A SeriesTask's result, which must have `series` tallies of `episodes` each.
absl::StatusOr<Tallies> TalliesOf(const v1::TaskResult& result, int series, int episodes);

struct Fitness {
  double value = 0;
  double tie_break = 0;

  auto operator<=>(const Fitness&) const = default;
};

Fitness FitnessOf(const Config& config, Side side, const v1::Tally& tally);

// For each episode: the share of prey that succeeded or, for predators, that were killed. In
// another game, the side's return.
std::span<const double> WinsOf(Side side, const v1::Tally& tally);

// The same, except that prey in their world get their fitness.
std::vector<double> ScoresOf(const Config& config, Side side, const v1::Tally& tally);

// The side's mean win, except that predators in their world get their fitness.
double ProbeScore(const Config& config, Side side, const v1::Tally& tally);

}  // namespace agon::coevolution

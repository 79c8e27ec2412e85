#include "search/values.h"

#include <algorithm>
#include <cmath>

namespace agon {

void MeanValues::Add(const Values& values, double weight) {
  for (Player player = 0; player < kMaxPlayers; ++player) sums_[player] += weight * values[player];
  weight_ += weight;
}

Values MeanValues::Get() const {
  Values mean;
  std::ranges::transform(sums_, mean.begin(),
                         [&](double sum) { return static_cast<float>(sum / weight_); });
  return mean;
}

Values ScoreBlend::Apply(Values results, std::span<const float> scores) const {
  if (weight == 0) return results;
  results[0] = std::lerp(results[0], std::tanh((scores[0] - scores[1]) / scale), weight);
  results[1] = -results[0];
  return results;
}

ValueCodec::ValueCodec(const GameInfo& info) : players_(info.players), count_(ValueCount(info)) {
  const Payoffs payoffs = PayoffsOf(info);
  centre_ = IsDuel(info) ? 0 : (payoffs.min + payoffs.max) / 2;
  half_range_ = std::max(payoffs.max - centre_, centre_ - payoffs.min);
}

Values ValueCodec::FromReturns(const PerPlayer<double>& returns) const {
  Values values{};
  for (Player player = 0; player < players_; ++player) {
    values[player] = static_cast<float>((returns[player] - centre_) / half_range_);
  }
  return values;
}

Values ValueCodec::Read(std::span<const float> from_mover_on, Player mover) const {
  Values values{};
  Player player = mover;
  for (const float value : from_mover_on.first(count_)) {
    values[player] = std::isnan(value) ? 0 : std::clamp(value, kWorstValue, kBestValue);
    player = player + 1 == players_ ? 0 : player + 1;
  }
  if (count_ < players_) values[player] = -values[mover];
  return values;
}

void ValueCodec::Write(const Values& values, Player mover, std::span<float> from_mover_on) const {
  for (int i = 0; i < count_; ++i) from_mover_on[i] = values[(mover + i) % players_];
}

}  // namespace agon

#pragma once

#include <span>

#include "agon/game.h"

namespace agon {

// Searches, networks and records hold each player's expected return as a value in [-1, 1].
using Values = PerPlayer<float>;

inline constexpr float kWorstValue = -1;
inline constexpr float kBestValue = 1;

// Whether one player's return is always the other's, negated.
inline bool IsDuel(const GameInfo& info) {
  return info.players == 2 && (!info.payoffs || info.payoffs->zero_sum);
}

// How many values a network gives for a position: the mover's, and then those of the players after
// it in seat order. In a duel, the opponent's follows from the mover's and is left out.
inline int ValueCount(const GameInfo& info) { return IsDuel(info) ? 1 : info.players; }

// A weighted mean. That of equal values is exactly that value.
class MeanValues {
 public:
  void Add(const Values& values, double weight = 1);
  bool empty() const { return weight_ == 0; }
  Values Get() const;

 private:
  PerPlayer<double> sums_{};
  double weight_ = 0;
};

// Makes a duel's margin of points a part of its value, so that even a lost game teaches something.
struct ScoreBlend {
  float weight = 0;
  float scale = 1;

  // (1 - weight) * result + weight * tanh(margin / scale), from the end of a game.
  Values Apply(Values results, std::span<const float> scores) const;

  bool operator==(const ScoreBlend&) const = default;
};

// Converts between one game's returns, its values by player, and its values in a network's order.
class ValueCodec {
 public:
  explicit ValueCodec(const GameInfo& info);

  int count() const { return count_; }

  Values FromReturns(const PerPlayer<double>& returns) const;
  double ToReturn(float value) const { return centre_ + half_range_ * value; }

  // Reads count() values. One that is out of range is clamped, and a NaN is taken for 0.
  Values Read(std::span<const float> from_mover_on, Player mover) const;
  void Write(const Values& values, Player mover, std::span<float> from_mover_on) const;

 private:
  int players_;
  int count_;
  double centre_;
  double half_range_;
};

}  // namespace agon

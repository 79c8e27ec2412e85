#pragma once

#include <span>
#include <vector>

#include "math/interval.h"

namespace agon {

// What is known of some players' Elo ratings, as one normal distribution: Laplace's approximation
// to the posterior of the Bradley-Terry model. Player 0 is the anchor, and has the rating 0.
class Ratings {
 public:
  struct Pairing {
    int first = 0;
    int second = 0;
    // The first player's, from 0 to 1, over this many independent games.
    double score = 0;
    double games = 0;
  };

  Ratings();
  // From what means() and covariances() gave.
  Ratings(std::vector<double> means, std::vector<double> covariances)
      : means_(std::move(means)), covariances_(std::move(covariances)) {}

  int size() const { return static_cast<int>(means_.size()); }
  const std::vector<double>& means() const { return means_; }
  const std::vector<double>& covariances() const { return covariances_; }

  // Adds a last player, who is taken to be within about a thousand points of `similar`. That keeps
  // the rating after a clean sweep finite, and otherwise hardly matters.
  int Add(int similar);
  // Keeps what its games have shown about the others. Later players move down by one.
  void Remove(int player);
  void Observe(std::span<const Pairing> pairings);

  // With a 95% interval.
  Interval Lead(int player, int over = 0) const;

 private:
  double covariance(int a, int b) const { return covariances_[a * means_.size() + b]; }

  std::vector<double> means_;
  std::vector<double> covariances_;  // By row.
};

}  // namespace agon

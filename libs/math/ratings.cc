#include "math/ratings.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "math/match_statistics.h"

namespace agon {
namespace {

// Not 0, so that the covariances can be inverted.
constexpr double kAnchorVariance = 1e-4;
constexpr double kNewcomerDeviation = 700;
constexpr double kLogitsPerElo = std::numbers::ln10 / 400;
// Newton's method overshoots where a pairing is nearly one-sided.
constexpr double kLongestStep = 100;
constexpr double kSettledStep = 1e-6;
constexpr int kMostSteps = 200;

// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
std::vector<double> Inverse(std::vector<double> matrix, size_t size) {
  for (size_t pivot = 0; pivot < size; ++pivot) {
    const std::span<double> line = std::span(matrix).subspan(pivot * size, size);
    const double divisor = std::exchange(line[pivot], 1);
    for (double& entry : line) entry /= divisor;
    for (size_t row = 0; row < size; ++row) {
      if (row == pivot) continue;
      const double factor = std::exchange(matrix[row * size + pivot], 0);
      for (size_t i = 0; i < size; ++i) matrix[row * size + i] -= factor * line[i];
    }
  }
  return matrix;
}

std::vector<double> Times(const std::vector<double>& matrix, const std::vector<double>& vector) {
  std::vector<double> product(vector.size());
  for (size_t i = 0; i < matrix.size(); ++i) {
    product[i / vector.size()] += matrix[i] * vector[i % vector.size()];
  }
  return product;
}

}  // namespace

Ratings::Ratings() : means_{0}, covariances_{kAnchorVariance} {}

int Ratings::Add(int similar) {
  const int added = size();
  std::vector<double> wider;
  for (int row = 0; row <= added; ++row) {
    for (int column = 0; column <= added; ++column) {
      wider.push_back(covariance(row == added ? similar : row, column == added ? similar : column));
    }
  }
  wider.back() += kNewcomerDeviation * kNewcomerDeviation;
  covariances_ = std::move(wider);
  means_.push_back(means_[similar]);
  return added;
}

void Ratings::Remove(int player) {
  std::vector<double> narrower;
  for (int row = 0; row < size(); ++row) {
    for (int column = 0; column < size(); ++column) {
      if (row != player && column != player) narrower.push_back(covariance(row, column));
    }
  }
  covariances_ = std::move(narrower);
  means_.erase(means_.begin() + player);
}

void Ratings::Observe(std::span<const Pairing> pairings) {
  const size_t count = means_.size();
  const std::vector<double> prior_means = means_;
  const std::vector<double> prior_precision = Inverse(covariances_, count);
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    std::vector<double> to_prior(count);
    std::ranges::transform(prior_means, means_, to_prior.begin(), std::minus());
    std::vector<double> gradient = Times(prior_precision, to_prior);
    std::vector<double> precision = prior_precision;
    for (const auto& [first, second, score, games] : pairings) {
      const double expected = ScoreOf(means_[first] - means_[second]);
      const double surprise = kLogitsPerElo * games * (score - expected);
      const double information = kLogitsPerElo * kLogitsPerElo * games * expected * (1 - expected);
      gradient[first] += surprise;
      gradient[second] -= surprise;
      precision[first * count + first] += information;
      precision[second * count + second] += information;
      precision[first * count + second] -= information;
      precision[second * count + first] -= information;
    }
    covariances_ = Inverse(std::move(precision), count);
    const std::vector<double> step = Times(covariances_, gradient);
    const double length = std::max(std::ranges::max(step), -std::ranges::min(step));
    if (length < kSettledStep) return;
    for (size_t i = 0; i < count; ++i) means_[i] += step[i] * std::min(1.0, kLongestStep / length);
  }
}

Interval Ratings::Lead(int player, int over) const {
  const double variance =
      covariance(player, player) + covariance(over, over) - 2 * covariance(player, over);
  return NormalInterval(means_[player] - means_[over], std::sqrt(std::max(0.0, variance)));
}

}  // namespace agon

#include "methods/coevolution/red_queen.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "math/distributions.h"
#include "methods/coevolution/settings.h"
#include "methods/coevolution/statistics.h"

namespace agon::coevolution {
namespace {

constexpr double kSignificance = 0.05;
constexpr int kShortestPeriod = 3;
constexpr int kLongestPeriod = 15;
constexpr int kShuffles = 500;
constexpr size_t kFirstEscalating = 5;
constexpr size_t kLastEscalating = 30;
constexpr int kLongestLag = 20;
constexpr double kNegligible = 1e-12;

// Over the length of the shorter.
double Dot(Curve a, Curve b) {
  a = a.first(std::min(a.size(), b.size()));
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Exactly zero for a curve that is flat but for rounding.
std::vector<double> Centred(Curve curve) {
  const double mean = Mean(curve);
  std::vector<double> centred(curve.size());
  std::ranges::transform(curve, centred.begin(), [&](double value) { return value - mean; });
  if (Dot(centred, centred) <= kNegligible * kNegligible * Dot(curve, curve)) {
    std::ranges::fill(centred, 0.0);
  }
  return centred;
}

// The least-squares line through two or more points.
struct Trend {
  explicit Trend(Curve curve) : residuals(Centred(curve)) {
    std::vector<double> times(curve.size());
    std::iota(times.begin(), times.end(), 0.0);
    times = Centred(times);
    time_squares = Dot(times, times);
    slope = Dot(times, residuals) / time_squares;
    for (size_t t = 0; t < times.size(); ++t) residuals[t] -= slope * times[t];
  }

  std::vector<double> residuals;
  double time_squares;
  double slope;
};

// The largest autocorrelation, and its lag.
std::pair<double, int> Peak(Curve residuals) {
  const auto n = static_cast<double>(residuals.size());
  const double variance = Dot(residuals, residuals) / n;
  std::pair<double, int> peak = {-INFINITY, 0};
  for (int lag = kShortestPeriod; lag <= kLongestPeriod; ++lag) {
    const double correlation = Dot(residuals, residuals.subspan(lag)) / (n - lag) / variance;
    if (correlation > peak.first) peak = {correlation, lag};
  }
  return peak;
}

std::vector<double> Changes(Curve curve) {
  std::vector<double> changes;
  for (size_t t = 1; t < curve.size(); ++t) changes.push_back(curve[t] - curve[t - 1]);
  return changes;
}

}  // namespace

Json Cycling(Curve curve, uint64_t seed) {
  if (curve.size() <= kLongestPeriod) return Undefined("it needs 16 generations");
  std::vector<double> residuals = Trend(curve).residuals;
  const std::vector<double> centred = Centred(curve);
  if (Dot(residuals, residuals) <= kNegligible * Dot(centred, centred)) {
    return Undefined("fitness lies on a line");
  }
  const auto [correlation, period] = Peak(residuals);
  if (correlation <= 0) return Undefined("no period has a positive autocorrelation");
  Rng rng(seed);
  int as_high = 0;
  for (int i = 0; i < kShuffles; ++i) {
    rng.Shuffle(std::span(residuals));
    as_high += Peak(residuals).first >= correlation ? 1 : 0;
  }
  const double p = (1.0 + as_high) / (kShuffles + 1);
  return {
      {"value", period}, {"autocorrelation", correlation}, {"p", p}, {"fires", p < kSignificance}};
}

Json Escalation(Curve curve) {
  if (curve.size() < kFirstEscalating + 3) return Undefined("it needs 8 generations");
  curve = curve.first(std::min(curve.size(), kLastEscalating + 1)).subspan(kFirstEscalating);
  const Trend trend(curve);
  const auto degrees = static_cast<double>(curve.size() - 2);
  const double error =
      std::sqrt(Dot(trend.residuals, trend.residuals) / degrees / trend.time_squares);
  const double p = trend.slope == 0 ? 1 : StudentTwoSidedP(trend.slope / error, degrees);
  return {{"value", trend.slope},
          {"standard_error", error},
          {"p", p},
          {"fires", p < kSignificance && trend.slope > 0}};
}

Json FitnessLag(Curve a, Curve b) {
  const size_t n = std::min(a.size(), b.size());
  if (n < 2) return Undefined("it needs 2 generations of each side");
  const std::vector<double> first = Centred(a.first(n));
  const std::vector<double> second = Centred(b.first(n));
  const double scale = std::sqrt(Dot(first, first) * Dot(second, second));
  if (scale == 0) return Undefined("a side's fitness is flat");
  const int longest = std::min(kLongestLag, static_cast<int>(n) - 1);
  std::pair<double, int> peak = {-INFINITY, 0};
  for (int lag = -longest; lag <= longest; ++lag) {
    const double sum =
        Dot(Curve(first).subspan(std::max(0, -lag)), Curve(second).subspan(std::max(0, lag)));
    if (sum / scale > peak.first) peak = {sum / scale, lag};
  }
  return {{"value", peak.second}, {"correlation", peak.first}};
}

Json CoupledRate(Curve a, Curve b) {
  const size_t n = std::min(a.size(), b.size());
  if (n < 3) return Undefined("it needs 3 generations of each side");
  const std::vector<double> first = Centred(Changes(a.first(n)));
  const std::vector<double> second = Centred(Changes(b.first(n)));
  const double scale = std::sqrt(Dot(first, first) * Dot(second, second));
  if (scale == 0) return Undefined("a side's fitness changes at a constant rate");
  return {{"value", Dot(first, second) / scale}};
}

Json Generality(std::span<const std::vector<double>> probes) {
  if (probes.size() < 2) return Undefined("it needs 2 probes");
  std::vector<double> slopes;
  double steepest = 0;
  for (size_t opponent = 0; opponent < probes[0].size(); ++opponent) {
    std::vector<double> scores;
    for (const std::vector<double>& probe : probes) scores.push_back(probe.at(opponent));
    slopes.push_back(Trend(scores).slope);
    steepest = std::max(steepest, std::abs(slopes.back()));
  }
  return {{"value", steepest > kNegligible ? Mean(slopes) / steepest : 0}, {"slopes", slopes}};
}

Json RedQueenMetrics(const v1::CoevolutionHistory& history, uint64_t seed) {
  std::array<std::vector<double>, kSides.size()> curves;
  std::array<std::vector<std::vector<double>>, kSides.size()> probes;
  for (const v1::Champion& champion : history.champions()) {
    const Side side = SideOfBlock(champion.block());
    std::ranges::copy(champion.mean_fitness(), std::back_inserter(curves[side]));
    const auto& scores = champion.probe().scores();
    if (!scores.empty()) probes[side].emplace_back(scores.begin(), scores.end());
  }
  Json metrics;
  for (const Side side : kSides) {
    metrics[NameOf(side)] = {{"cycling", Cycling(curves[side], DeriveSeed(seed, NameOf(side)))},
                             {"escalation", Escalation(curves[side])},
                             {"generality", Generality(probes[side])}};
  }
  metrics["fitness_lag"] = FitnessLag(curves[kPrey], curves[kPredator]);
  metrics["coupled_rate"] = CoupledRate(curves[kPrey], curves[kPredator]);
  return metrics;
}

}  // namespace agon::coevolution

#include "methods/nashconv/estimates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "math/interval.h"

namespace agon::nashconv {
namespace {

double Mean(double sum, const v1::PairedSums& sums) {
  return sum / static_cast<double>(sums.episodes());
}

std::vector<double> GainsOf(const v1::NashConvMeasurement& measurement) {
  std::vector<double> gains;
  const v1::ExactResult& exact = measurement.exact();
  gains.reserve(exact.values_size());
  for (int i = 0; i < exact.values_size(); ++i) {
    gains.push_back(exact.best_response_values(i) - exact.values(i));
  }
  for (const v1::PairedSums& sums : measurement.sampled().agents()) {
    gains.push_back(Mean(sums.gains(), sums));
  }
  return gains;
}

// The normal approximation, with the variance's sum of squares divided by `degrees`. Null if that
// is 0.
Json NormalBounds(double sum, double squares, const v1::PairedSums& sums, int64_t degrees) {
  if (degrees == 0) return nullptr;
  const double mean = Mean(sum, sums);
  const double variance = std::max(0.0, squares - sum * mean) / static_cast<double>(degrees);
  const Interval interval = NormalInterval(mean, std::sqrt(Mean(variance, sums)));
  return {interval.low, interval.high};
}

Json DescribeSample(const v1::SampledResult& result) {
  const double half_width = GainHalfWidth(result);
  Json json;
  double low = 0;
  double high = 0;
  for (const v1::PairedSums& sums : result.agents()) {
    const Interval gain =
        Around(Mean(sums.gains(), sums), half_width).Clamped(0, result.return_range());
    low += gain.low;
    high += gain.high;
    json["values"].push_back(Mean(sums.values(), sums));
    json["best_response_values"].push_back(Mean(sums.values() + sums.gains(), sums));
    json["value_intervals"].push_back(
        NormalBounds(sums.values(), sums.squared_values(), sums, sums.episodes()));
    json["gain_intervals"].push_back(
        NormalBounds(sums.gains(), sums.squared_gains(), sums, sums.episodes() - 1));
  }
  json.update({{"episodes", result.agents(0).episodes()},
               {"delta", result.delta()},
               {"half_width", half_width},
               {"low", low},
               {"high", high}});
  return json;
}

}  // namespace

std::string_view ModeOf(const v1::NashConvMeasurement& measurement) {
  if (!measurement.has_exact()) return "sampled";
  return measurement.exact().upper_bound() ? "upper_bound" : "exact";
}

double ValueOf(const v1::NashConvMeasurement& measurement) {
  double sum = 0;
  for (const double gain : GainsOf(measurement)) sum += std::max(0.0, gain);
  return sum;
}

Json ToJson(const v1::NashConvMeasurement& measurement) {
  Json json = {{"nashconv", ValueOf(measurement)},
               {"mode", ModeOf(measurement)},
               {"gains", GainsOf(measurement)}};
  const v1::ExactResult& exact = measurement.exact();
  json.update(measurement.has_sampled()
                  ? DescribeSample(measurement.sampled())
                  : Json{{"values", exact.values()},
                         {"best_response_values", exact.best_response_values()},
                         {"states", exact.states()}});
  return json;
}

double GainHalfWidth(const v1::SampledResult& result) {
  return 2 * result.return_range() *
         HoeffdingHalfWidth(result.agents(0).episodes(), result.delta() / result.agents_size());
}

void AddPair(double value, double deviating_value, v1::PairedSums& sums) {
  const double gain = deviating_value - value;
  v1::PairedSums one;
  one.set_episodes(1);
  one.set_values(value);
  one.set_squared_values(value * value);
  one.set_gains(gain);
  one.set_squared_gains(gain * gain);
  AddSums(one, sums);
}

void AddSums(const v1::PairedSums& more, v1::PairedSums& sums) {
  sums.set_episodes(sums.episodes() + more.episodes());
  sums.set_values(sums.values() + more.values());
  sums.set_squared_values(sums.squared_values() + more.squared_values());
  sums.set_gains(sums.gains() + more.gains());
  sums.set_squared_gains(sums.squared_gains() + more.squared_gains());
}

}  // namespace agon::nashconv

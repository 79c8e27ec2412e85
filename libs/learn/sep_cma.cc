#include "learn/sep_cma.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/log/absl_check.h"
#include "base/random.h"
#include "nn/model_file.h"

namespace agon {
namespace {

constexpr ModelFormat kFormat = {"agon.sep_cma", 1, "search state"};
// Keeps a float from reaching 0, by which Update divides.
constexpr double kLeastScale = 1e-30;

// The strategy's constants, named as in Hansen's tutorial.
struct Rates {
  Rates(double n, int population) : weights(SepCma::Recombined(population)) {
    for (size_t i = 0; i < weights.size(); ++i) {
      weights[i] = std::log((population + 1) / 2.0) - std::log(static_cast<double>(i + 1));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    mu_eff = 1 / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    // A diagonal has fewer entries to learn than a full matrix, and so can learn faster.
    const double boost = (n + 2) / 3;
    c_1 = std::min(1.0, boost * 2 / ((n + 1.3) * (n + 1.3) + mu_eff));
    c_mu = std::min(1 - c_1, boost * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
    chi_n = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
  }

  // What keeps a path with rate `c` standard normal under random selection.
  double PathGain(double c) const { return std::sqrt(c * (2 - c) * mu_eff); }

  std::vector<double> weights;
  double mu_eff;
  double c_sigma;
  double d_sigma;
  double c_c;
  double c_1;
  double c_mu;
  double chi_n;
};

}  // namespace

SepCma::SepCma(std::span<const float> mean, double sigma)
    : mean_(mean.begin(), mean.end()),
      variances_(mean.size(), 1),
      sigma_path_(mean.size()),
      covariance_path_(mean.size()),
      sigma_(static_cast<float>(sigma)) {}

Floats SepCma::Sample(uint64_t seed) const {
  Rng rng(seed);
  Floats sample(mean_.size());
  for (size_t i = 0; i < sample.size(); ++i) {
    sample[i] = static_cast<float>(mean_[i] + sigma_ * std::sqrt(variances_[i]) * rng.Normal());
  }
  return sample;
}

void SepCma::Update(std::span<const Floats> fittest, int population) {
  ABSL_CHECK_EQ(std::ssize(fittest), Recombined(population));
  const size_t size = mean_.size();
  const auto n = static_cast<double>(size);
  const Rates rates(n, population);
  // The weighted means of the steps (x - m) / sigma, and of their squares.
  std::vector<double> step(size);
  std::vector<double> squares(size);
  for (size_t rank = 0; rank < fittest.size(); ++rank) {
    ABSL_CHECK_EQ(fittest[rank].size(), size);
    for (size_t i = 0; i < size; ++i) {
      const double y = (static_cast<double>(fittest[rank][i]) - mean_[i]) / sigma_;
      step[i] += rates.weights[rank] * y;
      squares[i] += rates.weights[rank] * y * y;
    }
  }
  double length = 0;
  for (size_t i = 0; i < size; ++i) {
    mean_[i] += static_cast<float>(sigma_ * step[i]);
    const double path = (1 - rates.c_sigma) * sigma_path_[i] +
                        rates.PathGain(rates.c_sigma) * step[i] / std::sqrt(variances_[i]);
    sigma_path_[i] = static_cast<float>(path);
    length += path * path;
  }
  length = std::sqrt(length);

  // While sigma is growing fast, the covariance's path pauses.
  const double warmed = 1 - std::pow(1 - rates.c_sigma, 2 * static_cast<double>(++generations_));
  const bool paused = length / std::sqrt(warmed) >= (1.4 + 2 / (n + 1)) * rates.chi_n;
  const double kept =
      1 - rates.c_1 - rates.c_mu + (paused ? rates.c_1 * rates.c_c * (2 - rates.c_c) : 0);
  const double gain = paused ? 0 : rates.PathGain(rates.c_c);
  for (size_t i = 0; i < size; ++i) {
    const double path = (1 - rates.c_c) * covariance_path_[i] + gain * step[i];
    covariance_path_[i] = static_cast<float>(path);
    variances_[i] = static_cast<float>(std::max(
        kLeastScale, kept * variances_[i] + rates.c_1 * path * path + rates.c_mu * squares[i]));
  }
  const double growth = rates.c_sigma / rates.d_sigma * (length / rates.chi_n - 1);
  sigma_ = static_cast<float>(std::max(kLeastScale, sigma_ * std::exp(std::min(1.0, growth))));
}

std::string SepCma::Serialize() const {
  const std::vector<int64_t> shape = {std::ssize(mean_)};
  return SealModelFile({.tensors = {{"mean", {shape, mean_}},
                                    {"variances", {shape, variances_}},
                                    {"sigma_path", {shape, sigma_path_}},
                                    {"covariance_path", {shape, covariance_path_}},
                                    {"sigma", {{1}, {sigma_}}}},
                        .metadata = {{"generations", absl::StrCat(generations_)}}},
                       kFormat);
}

absl::StatusOr<SepCma> SepCma::Parse(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, OpenModelFile(bytes, kFormat));
  absl::Status misshapen = absl::DataLossError("a search state's tensors do not fit");
  if (file.tensors["sigma"].values.size() != 1) return misshapen;
  SepCma search(file.tensors["mean"].values, file.tensors["sigma"].values[0]);
  for (const auto& [name, values] :
       {std::pair("variances", &search.variances_), std::pair("sigma_path", &search.sigma_path_),
        std::pair("covariance_path", &search.covariance_path_)}) {
    *values = std::move(file.tensors[name].values);
    if (values->size() != search.mean_.size()) return misshapen;
  }
  AGON_RETURN_IF_ERROR(
      ReadInteger(file.metadata, "generations", 0, INT32_MAX, search.generations_));
  return search;
}

}  // namespace agon

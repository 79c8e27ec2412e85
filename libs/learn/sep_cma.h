#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "math/simd.h"

namespace agon {

// CMA-ES with a diagonal covariance (Ros and Hansen, 2008), whose cost is linear in the dimension.
class SepCma {
 public:
  // With unit variances and zero paths.
  SepCma(std::span<const float> mean, double sigma);

  Floats Sample(uint64_t seed) const;

  // How many of a generation's samples Update takes.
  static int Recombined(int population) { return population / 2; }

  // `fittest` are those of the generation's samples, fittest first.
  void Update(std::span<const Floats> fittest, int population);

  std::span<const float> mean() const { return mean_; }
  double sigma() const { return sigma_; }

  std::string Serialize() const;
  static absl::StatusOr<SepCma> Parse(std::string_view bytes);

 private:
  std::vector<float> mean_;
  std::vector<float> variances_;
  std::vector<float> sigma_path_;
  std::vector<float> covariance_path_;
  float sigma_;
  int64_t generations_ = 0;
};

}  // namespace agon

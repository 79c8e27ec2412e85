#include "methods/nashconv/budget.h"

#include <algorithm>
#include <string>

#include "fmt/format.h"

namespace agon::nashconv {

int64_t ShareOf(int64_t count, double fraction) {
  // The shortest decimal that reads back as `fraction`, such as 0.29 or 2.5e-07.
  const std::string text = fmt::format("{}", fraction);
  const size_t e = text.find('e');
  std::string digits = text.substr(0, e);
  int exponent = e == std::string::npos ? 0 : std::stoi(text.substr(e + 1));
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int>(digits.size() - point);
  }
  constexpr __int128_t kMost = INT64_MAX / 2;  // Leaves room to add the count.
  __int128_t share = static_cast<__int128_t>(std::stoll(digits)) * count;
  for (; exponent < 0; ++exponent) share /= 10;
  for (; exponent > 0 && share < kMost; --exponent) share *= 10;
  return static_cast<int64_t>(std::min(share, kMost));
}

Budget Budget::Covering(int64_t steps, int64_t steps_per_update) {
  const int64_t updates = std::max<int64_t>(1, (steps + steps_per_update - 1) / steps_per_update);
  return {updates, steps_per_update, updates * steps_per_update};
}

}  // namespace agon::nashconv

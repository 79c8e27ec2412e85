#pragma once

#include <span>

#include "base/json.h"

namespace agon::coevolution {

// 0 for no values.
double Mean(std::span<const double> values);

// {mean, low, high}, with Student's 95% interval for independent values. One value has null bounds.
Json MeanInterval(std::span<const double> values);

// For people: "0.500 (0.400 to 0.600)".
std::string DescribeInterval(const Json& interval);

// What stands for a figure that has no value.
inline Json Undefined(std::string_view reason) { return {{"value", nullptr}, {"reason", reason}}; }

}  // namespace agon::coevolution

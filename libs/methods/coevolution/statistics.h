#pragma once

#include <string_view>

#include "base/json.h"
#include "math/interval.h"

// How statistics are written in results.

namespace agon::coevolution {

// {mean, low, high}. Bounds that there are none of are null.
inline Json ToJson(const Interval& interval) {
  return {{"mean", interval.estimate},
          {"low", interval.bounded() ? Json(interval.low) : Json()},
          {"high", interval.bounded() ? Json(interval.high) : Json()}};
}

// What stands for a figure that has no value.
inline Json Undefined(std::string_view reason) { return {{"value", nullptr}, {"reason", reason}}; }

}  // namespace agon::coevolution

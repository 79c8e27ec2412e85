#pragma once

#include <string>

#include "absl/time/time.h"
#include "base/json.h"

namespace agon {

// The bytes that a row of metrics.jsonl adds to its trial's TensorBoard event file. Each finite
// number becomes a scalar whose tag is its path in the row, and whose step is the stage.
std::string TensorBoardEvents(const Json& row, absl::Time now);

}  // namespace agon

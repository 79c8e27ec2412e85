#pragma once

#include <string>

#include "absl/status/status.h"

namespace agon {

// Prepares the device, and then does in small what a run does there: it trains a convolutional
// network for a few steps, evaluates it in half precision, and compares the outputs with the CPU's.
// It also checks for free memory. A faulty driver can end the process instead of failing, so
// SurveyGpus calls this in a child.
absl::Status TryDevice(const std::string& device);

}  // namespace agon

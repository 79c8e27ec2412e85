#pragma once

#include <string>

#include "agon/v1/coevolution.pb.h"
#include "schedule/plan.h"
#include "store/store.h"

namespace agon::coevolution {

// A trial's fittest prey, for a bundle.
absl::StatusOr<v1::Bundle::Entry> EliteOf(Store& store, const std::string& run_id,
                                          const Trial& trial);

}  // namespace agon::coevolution

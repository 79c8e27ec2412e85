#pragma once

#include "absl/status/status.h"
#include "agon/world.h"

namespace agon {

// Plays random episodes for `steps` steps, and names the first promise of world.h that is broken.
absl::Status CheckConformance(const World& world, int steps);

}  // namespace agon

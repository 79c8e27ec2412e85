#pragma once

#include "absl/status/status.h"
#include "agon/world.h"

namespace agon {

// Plays random episodes for `steps` steps, and names the first promise of world.h that is broken.
absl::Status CheckConformance(const World& world, int steps);

// Enough to refuse a world that is plainly broken, and little enough not to be noticed.
inline absl::Status CheckQuickly(const World& world) { return CheckConformance(world, 200); }

}  // namespace agon

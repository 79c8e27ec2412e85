#pragma once

#include "methods/coevolution/settings.h"

namespace agon::coevolution {

// As Method::DeriveDefaults. The schema's defaults are for the predator/prey world, and these for
// any other game.
void DeriveDefaults(const Config& plain, Config& written);

}  // namespace agon::coevolution

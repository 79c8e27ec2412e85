#pragma once

#include "methods/temporal/setup.h"

namespace agon::temporal {

// Turns on exact action values and the magnet where they help, in the keys that `written` leaves
// out. `plain` is the same config with the schema's defaults.
void DeriveDefaults(const v1::TemporalConfig& plain, v1::TemporalConfig& written);

}  // namespace agon::temporal

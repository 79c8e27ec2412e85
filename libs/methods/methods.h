#pragma once

#include "schedule/method.h"

namespace agon {

const Methods& AllMethods();

}  // namespace agon

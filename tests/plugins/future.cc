// A plug-in that was built for another version of the interface.

#include <cstdlib>

#include "agon/plugin.h"

extern "C" [[gnu::visibility("default")]] int AgonPluginInterface() {
  return agon::kPluginInterface + 1;
}

extern "C" [[gnu::visibility("default")]] void AgonRegister() { std::abort(); }

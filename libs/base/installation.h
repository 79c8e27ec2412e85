#pragma once

// The files that come with the programs. A build folder is laid out like an installation.

#include <string>

#include "base/files.h"

namespace agon {

// The folder that holds bin/, lib/ and share/.
Path InstallPrefix();

// For a library in another's program, which is not in that folder. Call it before any thread
// starts.
void SetInstallPrefix(const Path& prefix);

// A program that is installed beside this one.
inline std::string SiblingProgram(const std::string& name) {
  return InstallPrefix() / "bin" / name;
}

// Presets, examples and build scripts.
inline Path SharedFolder() { return InstallPrefix() / "share/agon"; }

}  // namespace agon

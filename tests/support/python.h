#pragma once

#include <cstdlib>

#include "tests/support/programs.h"

namespace agon {

inline constexpr const char* kNeedsPython = "it needs the Python of tools/test --full";

// The start of a command that runs a script of the source tree, with this build's agon on PATH.
// Empty if the tests have no Python.
inline Words PythonCommand(const Path& script) {
  const char* python = secure_getenv("AGON_TEST_PYTHON");
  if (python == nullptr) return {};
  const std::string path = "PATH=" AGON_PROGRAM_DIR;
  return {"/usr/bin/env", path, python, "-B", SourcePath(script)};
}

}  // namespace agon

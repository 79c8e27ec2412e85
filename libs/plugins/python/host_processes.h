#pragma once

#include <memory>
#include <string>

#include "base/files.h"
#include "plugins/python/host.h"

namespace agon::python {

struct HostOptions {
  // A path, or a name on PATH. It must have the package agon.
  std::string python = "python3";
  // An answer that takes longer has hung.
  int seconds = 20;
};

struct HostedFile {
  // What agon._host gives for its games, as JSON.
  std::string description;
  std::shared_ptr<Host> host;
};

// Runs the file, as it is now, in a Python process for each thread that asks at the same time. So
// threads do not wait for one interpreter's lock, and a crash or a hang ends only that process.
absl::StatusOr<HostedFile> HostInProcesses(const Path& file, const HostOptions& options);

}  // namespace agon::python

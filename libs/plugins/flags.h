#pragma once

#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "base/command_line.h"
#include "base/watchdog.h"
#include "plugins/python/host_processes.h"

namespace agon {

// The flags that choose a program's plug-ins.
class PluginFlags {
 public:
  void AddTo(Command command);

  // Loads the plug-ins. While the result lives, one that hangs leads to `on_hang`, which should end
  // the process.
  absl::StatusOr<std::jthread> Load(HangAction on_hang) const;

  // Passes the flags on to the programs that this one starts. Call it before any thread starts.
  void Export() const;
  // The folders that were passed on, as one --plugin-dir would give them.
  static std::string ExportedFolders();

 private:
  std::vector<std::string> Folders() const;

  std::vector<std::string> folder_lists_;
  // Its patience is also that for a library.
  python::HostOptions host_;
};

}  // namespace agon

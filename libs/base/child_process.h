#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/status.h"

namespace agon {

// A child in a process group of its own, so that a terminal's Ctrl-C reaches only the parent.
// It is killed when this object is destroyed, and when the thread that started it dies.
class ChildProcess {
 public:
  struct Options {
    // Descriptors for the child's standard streams; -1 is /dev/null.
    int input = -1;
    int output = -1;
    int error = -1;
    // A descriptor that stays open in the child.
    int inherit = -1;
    // Added to this process's own.
    int niceness = 0;
    // Environment variables of this process that the child does not get.
    std::vector<std::string> hidden;
  };

  // `command[0]` is the program's path. A program that cannot be run exits with status 127.
  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(std::vector<std::string> command,
                                                             const Options& options);

  explicit ChildProcess(pid_t pid) : pid_(pid) {}
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }

  void Signal(int number) const;
  // The same, and to whatever it has started. Nothing once it has been seen to end.
  void SignalGroup(int number) const;

  // The exit status, or 128 plus the fatal signal; nothing if it still runs after `timeout`.
  std::optional<int> Wait(absl::Duration timeout);

 private:
  pid_t pid_;
  std::optional<int> exit_status_;
};

// Gives all later children this environment variable, and leaves this process's own as they are.
// Call it before any thread starts.
void SetChildVariable(const std::string& name, const std::string& value);

}  // namespace agon

#pragma once

#include <string>

#include "base/command_line.h"

namespace agon {

// A daemon's log, and its flags.
class LogFlags {
 public:
  void AddTo(Command command);

  // Sets up spdlog's default logger, and sends gRPC's warnings to it. It throws if the file cannot
  // be opened.
  void Start(const std::string& name) const;

 private:
  std::string level_ = "info";
  std::string format_ = "text";
  std::string file_;
};

}  // namespace agon

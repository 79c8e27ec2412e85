#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/command_line.h"

// Outside engines are code, like plug-ins. So a config only names one, and whoever starts a program
// says what the name runs.

namespace agon {

inline constexpr std::string_view kEnginePrefix = "engine:";

// 1 to 40 of a-z 0-9 _.
bool IsEngineName(std::string_view name);

class EngineFlags {
 public:
  static constexpr int kDefaultSeconds = 60;

  void AddTo(Command command);

  // Puts the flags into the environment, for the functions below, and for the programs that this
  // one starts. Call it before any thread starts.
  absl::Status Export() const;

  // Every engine in the environment, as NAME=COMMAND.
  static std::vector<std::string> ExportedDefinitions();

 private:
  std::vector<std::string> definitions_;
  int seconds_ = kDefaultSeconds;
};

// The command of the engine with this name.
absl::StatusOr<std::string> DefinedEngine(std::string_view name);

// How long an engine may take over one answer.
absl::Duration EnginePatience();

}  // namespace agon

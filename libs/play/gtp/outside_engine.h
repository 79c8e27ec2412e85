#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "play/contestant.h"

// Other programs as players: "gtp:COMMAND", or "engine:NAME" for a command that was defined where
// this process was started.

namespace agon::gtp {

inline constexpr std::string_view kCommandPrefix = "gtp:";

// Whether `player` has either prefix.
bool IsOutsideEngine(std::string_view player);

// The command that `player` stands for.
absl::StatusOr<std::string> CommandOf(std::string_view player);

// Starts the program. If it then ends, hangs, refuses a move or plays an illegal one, its policy
// throws an error that names it. `game` must outlive it.
absl::StatusOr<std::unique_ptr<Contestant>> OutsideEngine(const Game& game,
                                                          const std::string& player,
                                                          const std::stop_token& stop);

}  // namespace agon::gtp

#pragma once

// What both ends of the Go Text Protocol share.

#include <functional>
#include <map>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "agon/game.h"

namespace agon::gtp {

using Words = std::span<const std::string>;
using Answer = absl::StatusOr<std::string>;

struct Handler {
  size_t least_arguments = 0;
  size_t most_arguments = 0;
  std::function<Answer(Words)> run;
};
using Commands = std::map<std::string, Handler>;

// The protocol has two colours, of which black moves first, and neither dice nor secrets.
absl::Status CheckFitsProtocol(const GameInfo& info);

absl::StatusOr<Player> ParseColour(std::string_view word);
inline std::string_view ColourName(Player player) { return player == 0 ? "b" : "w"; }

}  // namespace agon::gtp

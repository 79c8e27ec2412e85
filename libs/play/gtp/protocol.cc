#include "play/gtp/protocol.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace agon::gtp {

absl::Status CheckFitsProtocol(const GameInfo& info) {
  if (info.players == 2 && info.num_chance_actions == 0 && !info.hidden_information) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "GTP is for games of two players without chance or hidden information, unlike ", info.spec));
}

absl::StatusOr<Player> ParseColour(std::string_view word) {
  const std::string colour = absl::AsciiStrToLower(word);
  if (colour == "b" || colour == "black") return 0;
  if (colour == "w" || colour == "white") return 1;
  return absl::InvalidArgumentError("syntax error: the colour must be black or white");
}

}  // namespace agon::gtp

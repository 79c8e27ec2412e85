// gtp: version 2 of the Go Text Protocol, on standard input and output.

#include <iostream>

#include "games/board/go.h"
#include "play/gtp.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"

namespace agon {
namespace {

absl::Status Gtp(const Globals& globals, const EngineArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, LoadEngine(globals, args));
  if (!IsGo(engine->game())) {
    return absl::InvalidArgumentError(
        absl::StrCat("gtp is for Go, but ", args.model, " plays ", engine->game().info().spec));
  }
  ServeGtp(*engine, std::cin, std::cout, std::cerr);
  return absl::OkStatus();
}

}  // namespace

void AddGtpCommand(Cli& cli) {
  auto [gtp, args] = cli.Add("gtp", "Play Go over the Go Text Protocol", Gtp);
  AddEngineOptions(gtp, args);
}

}  // namespace agon

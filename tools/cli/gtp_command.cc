// gtp: version 2 of the Go Text Protocol, on standard input and output.

#include <iostream>

#include "play/gtp/protocol.h"
#include "play/gtp/server.h"
#include "tools/cli/cli.h"
#include "tools/cli/engine.h"

namespace agon {
namespace {

struct GtpArgs {
  EngineArgs player;
  double resign_below = gtp::ServerOptions().resign_below;
};

absl::Status Gtp(const Globals& globals, const GtpArgs& args) {
  AGON_ASSIGN_OR_RETURN(const auto engine, LoadEngine(globals, args.player));
  AGON_RETURN_IF_ERROR(gtp::CheckFitsProtocol(engine->game().info()));
  gtp::Serve(*engine, {args.player.GivenEffort(), args.resign_below}, std::cin, std::cout,
             std::cerr);
  return absl::OkStatus();
}

}  // namespace

void AddGtpCommand(Cli& cli) {
  auto [command, args] = cli.Add("gtp", "Play over the Go Text Protocol", Gtp);
  AddEngineOptions(command, args.player);
  command.Number("--resign-below", args.resign_below, -1.0, 0.0,
                 "The value at which it gives up; -1 is never");
}

}  // namespace agon

#include <cstdlib>
#include <iostream>

#include "absl/log/initialize.h"
#include "base/host.h"
#include "base/status.h"
#include "base/stop.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"
#include "tools/cli/cli.h"

namespace agon {

Cli::Cli() : command_line_("agon", "Trains game-playing agents against each other.") {
  const Command root = command_line_.root();
  globals_.AddTo(root);
  globals_.plugins.AddTo(root);
  globals_.engines.AddTo(root);
}

int Cli::Main(int argc, const char* const* argv) {
  constexpr int kInterrupted = 130;
  if (const std::optional<int> exit_status = command_line_.Parse(argc, argv)) return *exit_status;
  spdlog::set_default_logger(spdlog::stderr_color_mt("agon"));
  spdlog::set_pattern("%v");
  absl::InitializeLog();  // Or gRPC would print its chatter.
  absl::Status status = CatchExceptions([&] {
    RaiseOpenFileLimit();
    KeepOpenSslUntilExit();
    globals_.plugins.Export();
    AGON_RETURN_IF_ERROR(globals_.engines.Export());
    AGON_ASSIGN_OR_RETURN(const std::jthread watchdog,
                          globals_.plugins.Load([](const absl::Status& cause) {
                            std::cerr << "agon: " << cause.message() << '\n';
                            std::_Exit(1);
                          }));
    return chosen_();
  });
  if (!std::cout.flush()) status.Update(absl::InternalError("cannot write to standard output"));
  if (status.ok()) return 0;
  std::cerr << "agon: " << status.message() << '\n';
  return StopSignalReceived() ? kInterrupted : ExitStatus(status);
}

}  // namespace agon

int main(int argc, char** argv) {
  agon::Cli cli;
  agon::AddTrainingCommands(cli);
  agon::AddSweepCommand(cli);
  agon::AddStatusCommands(cli);
  agon::AddAdminCommands(cli);
  agon::AddClusterCommands(cli);
  agon::AddRecordCommands(cli);
  agon::AddModelCommands(cli);
  agon::AddMatchCommand(cli);
  agon::AddGtpCommand(cli);
  agon::AddNashConvCommand(cli);
  agon::AddTableCommands(cli);
  agon::AddResultsCommand(cli);
  agon::AddBundleCommand(cli);
  agon::AddRulesCommand(cli);
  agon::AddReportCommand(cli);
  agon::AddExportCommand(cli);
  agon::AddPluginCommands(cli);
  agon::AddDoctorCommand(cli);
  agon::AddCompletionCommand(cli);
  return cli.Main(argc, argv);
}

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/command_line.h"
#include "client/client_options.h"
#include "plugins/engine_flags.h"
#include "plugins/flags.h"

namespace agon {

inline constexpr const char* kRunHelp = "A run id, or a run directory";
inline constexpr const char* kJsonHelp = "Print JSON";

// The options that every command takes.
struct Globals : ClientOptions {
  PluginFlags plugins;
  EngineFlags engines;
};

struct NoArgs {};

// The agon program: its commands, and how their errors are reported.
class Cli {
 public:
  Cli();

  // Adds a command. The caller binds its options to the arguments that are returned.
  template <typename Args>
  std::pair<Command, Args&> Add(const std::string& name, const std::string& help,
                                absl::Status (*run)(const Globals&, const Args&),
                                bool loads_plugins = true) {
    const auto args = std::make_shared<Args>();
    Command command = command_line_.root().Subcommand(name, help);
    command.OnChosen([this, run, args, loads_plugins] {
      if (!loads_plugins) globals_.plugins = {};
      chosen_ = [this, run, args] { return run(globals_, *args); };
    });
    return {command, *args};
  }

  Syntax Describe() const { return command_line_.Describe(); }

  int Main(int argc, const char* const* argv);

 private:
  CommandLine command_line_;
  Globals globals_;
  std::function<absl::Status()> chosen_;
};

void AddTrainingCommands(Cli& cli);
void AddSweepCommand(Cli& cli);
void AddStatusCommands(Cli& cli);
void AddAdminCommands(Cli& cli);
void AddClusterCommands(Cli& cli);
void AddRecordCommands(Cli& cli);
void AddModelCommands(Cli& cli);
void AddMatchCommand(Cli& cli);
void AddGtpCommand(Cli& cli);
void AddNashConvCommand(Cli& cli);
void AddTableCommands(Cli& cli);
void AddResultsCommand(Cli& cli);
void AddBundleCommand(Cli& cli);
void AddRulesCommand(Cli& cli);
void AddReportCommand(Cli& cli);
void AddExportCommand(Cli& cli);
void AddPluginCommands(Cli& cli);
void AddDoctorCommand(Cli& cli);
void AddCompletionCommand(Cli& cli);

}  // namespace agon

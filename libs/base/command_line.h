#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name.
class App;
}

namespace agon {

// A program's or subcommand's options. It keeps CLI11, which is slow to compile, in one file.
// A name without dashes is a positional argument, required unless its value is optional. Values
// must outlive the parse.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  // `variable`, if given, names an environment variable that supplies the value.
  void Text(const std::string& name, std::string& value, const std::string& help,
            const std::string& variable = "");
  // Tells an empty value, often an unset shell variable, from none.
  void Text(const std::string& name, std::optional<std::string>& value, const std::string& help);
  void Choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help, const std::string& variable = "");
  void Number(const std::string& name, int& value, int min, int max, const std::string& help,
              const std::string& variable = "");
  void Number(const std::string& name, double& value, double min, double max,
              const std::string& help);
  void Number(const std::string& name, std::optional<int64_t>& value, const std::string& help);
  void Repeated(const std::string& name, std::vector<std::string>& values, const std::string& help,
                const std::string& variable = "");
  void Flag(const std::string& name, bool& value, const std::string& help);

  // One subcommand must be given. This command's options may also follow it.
  Command Subcommand(const std::string& name, const std::string& help);

  // Calls `action` after a parse that chose this command.
  void OnChosen(std::function<void()> action);

 private:
  CLI::App* app_;
};

// What may follow a command, for shell completion.
struct Syntax {
  std::string name;
  std::vector<std::string> options;
  std::vector<Syntax> subcommands;
};

class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& description);
  ~CommandLine();

  Command root() { return Command(*app_); }
  Syntax Describe() const;

  // An exit status if the program should end now, having printed help, its version or an error.
  std::optional<int> Parse(int argc, const char* const* argv);

 private:
  std::unique_ptr<CLI::App> app_;
};

// 0 for success, 2 for a bad call or bad input, and 1 for any other failure.
int ExitStatus(const absl::Status& status);

}  // namespace agon

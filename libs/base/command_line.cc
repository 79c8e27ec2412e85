#include "base/command_line.h"

#include <cstdlib>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/host.h"

namespace agon {
namespace {

constexpr int kBadCall = 2;

template <typename T>
CLI::Option* Add(CLI::App& app, const std::string& name, T& value, const std::string& help) {
  return app.add_option(name, value, help)->required(!name.starts_with('-'));
}

Syntax SyntaxOf(const CLI::App& app) {
  Syntax syntax{.name = app.get_name()};
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) syntax.options.push_back("--" + name);
  }
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    syntax.subcommands.push_back(SyntaxOf(*subcommand));
  }
  return syntax;
}

// CLI11 passes over a variable whose value its option would refuse.
void RefuseUnusedVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const std::string& variable = option->get_envname();
    const char* value = secure_getenv(variable.c_str());
    if (option->count() > 0 || value == nullptr || *value == '\0') continue;
    try {
      option->add_result(std::string(value))->run_callback();
    } catch (const CLI::ParseError& error) {
      throw CLI::ValidationError(variable + " stands for " + error.what());
    }
  }
  for (CLI::App* chosen : app.get_subcommands()) RefuseUnusedVariables(*chosen);
}

}  // namespace

void Command::Text(const std::string& name, std::string& value, const std::string& help,
                   const std::string& variable) {
  Add(*app_, name, value, help)->capture_default_str()->envname(variable);
}

void Command::Text(const std::string& name, std::optional<std::string>& value,
                   const std::string& help) {
  app_->add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

void Command::Choice(const std::string& name, std::string& value,
                     const std::vector<std::string>& choices, const std::string& help,
                     const std::string& variable) {
  Add(*app_, name, value, help)
      ->capture_default_str()
      ->check(CLI::IsMember(choices))
      ->envname(variable);
}

void Command::Number(const std::string& name, int& value, int min, int max, const std::string& help,
                     const std::string& variable) {
  Add(*app_, name, value, help)
      ->default_str(name.starts_with('-') && value >= min ? std::to_string(value) : "")
      ->check(CLI::Range(min, max).description(""))
      ->envname(variable);
}

void Command::Number(const std::string& name, double& value, double min, double max,
                     const std::string& help) {
  // CLI11's own range admits NaN.
  Add(*app_, name, value, help)
      ->default_str(absl::StrCat(value))
      ->check([=](const std::string& text) {
        double number = 0;
        if (absl::SimpleAtod(text, &number) && number >= min && number <= max) return std::string();
        return absl::StrCat("must be a number from ", min, " to ", max);
      });
}

void Command::Number(const std::string& name, std::optional<int64_t>& value,
                     const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
}

void Command::Repeated(const std::string& name, std::vector<std::string>& values,
                       const std::string& help, const std::string& variable) {
  Add(*app_, name, values, help)->allow_extra_args(!name.starts_with('-'))->envname(variable);
}

void Command::Flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

Command Command::Subcommand(const std::string& name, const std::string& help) {
  app_->require_subcommand(1);
  return Command(*app_->add_subcommand(name, help)->fallthrough()->require_subcommand(0, 1));
}

void Command::OnChosen(std::function<void()> action) { app_->callback(std::move(action)); }

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, name)) {
  app_->set_version_flag("--version", name + " " + std::string(Version()));
}

CommandLine::~CommandLine() = default;

Syntax CommandLine::Describe() const { return SyntaxOf(*app_); }

std::optional<int> CommandLine::Parse(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
    RefuseUnusedVariables(*app_);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    // A mistyped word explains a missing one better than the reverse.
    const std::vector<std::string> unknown = app_->remaining(/*recurse=*/true);
    if (error.get_exit_code() != 0 && !unknown.empty()) {
      app_->exit(CLI::ExtrasError(app_->get_name(), unknown));
      return kBadCall;
    }
    return app_->exit(error) == 0 ? 0 : kBadCall;
  }
}

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  return absl::IsInvalidArgument(status) || absl::IsAlreadyExists(status) ? kBadCall : 1;
}

}  // namespace agon

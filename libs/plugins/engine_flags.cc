#include "plugins/engine_flags.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace agon {
namespace {

constexpr const char* kPatienceVariable = "AGON_ENGINE_SECONDS";
constexpr std::string_view kVariablePrefix = "AGON_GTP_";

std::string VariableOf(std::string_view name) {
  return absl::StrCat(kVariablePrefix, absl::AsciiStrToUpper(name));
}

}  // namespace

bool IsEngineName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
  };
  return !name.empty() && name.size() <= 40 && std::ranges::all_of(name, allowed);
}

void EngineFlags::AddTo(Command command) {
  command.Repeated("--engine", definitions_,
                   "NAME=COMMAND: the GTP program that engine:NAME stands for; may be repeated");
  command.Number("--engine-seconds", seconds_, 1, 86400,
                 "An outside engine that takes longer over an answer has hung", kPatienceVariable);
}

absl::Status EngineFlags::Export() const {
  for (const std::string& definition : definitions_) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(definition, absl::MaxSplits('=', 1));
    if (!IsEngineName(parts.first) || parts.second.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--engine takes NAME=COMMAND, with a name of a-z, 0-9 and _, not ", Quote(definition)));
    }
    setenv(VariableOf(parts.first).c_str(), parts.second.c_str(), /*replace=*/1);
  }
  setenv(kPatienceVariable, std::to_string(seconds_).c_str(), /*replace=*/1);
  return absl::OkStatus();
}

std::vector<std::string> EngineFlags::ExportedDefinitions() {
  std::vector<std::string> definitions;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    std::string_view text = *entry;
    if (!absl::ConsumePrefix(&text, kVariablePrefix)) continue;
    const std::string name = absl::AsciiStrToLower(text.substr(0, text.find('=')));
    if (DefinedEngine(name).ok())
      definitions.push_back(absl::StrCat(name, text.substr(name.size())));
  }
  return definitions;
}

absl::StatusOr<std::string> DefinedEngine(std::string_view name) {
  const char* command = IsEngineName(name) ? secure_getenv(VariableOf(name).c_str()) : nullptr;
  if (command != nullptr) return command;
  return absl::InvalidArgumentError(absl::StrCat(
      "no engine ", Quote(name),
      " has been defined; give --engine NAME=COMMAND to agon or, on a cluster, to every worker"));
}

absl::Duration EnginePatience() {
  const char* text = secure_getenv(kPatienceVariable);
  int seconds = 0;
  return absl::Seconds(
      text != nullptr && absl::SimpleAtoi(text, &seconds) ? seconds : EngineFlags::kDefaultSeconds);
}

}  // namespace agon

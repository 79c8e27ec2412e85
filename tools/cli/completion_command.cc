// completion and presets.

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "client/presets.h"
#include "tools/cli/cli.h"

namespace agon {
namespace {

// $0 is the commands, $1 the cases of their options, and $2 the options before a command.
constexpr const char* kBashScript = R"sh(_agon() {
  local word=$${COMP_WORDS[COMP_CWORD]} runs=$${AGON_DATA_DIR:-data/runs} commands="$0"
  local command= options="$2" words= i
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ $${COMP_WORDS[i-1]} == --data-dir ]] && runs=$${COMP_WORDS[i]}
    [[ -z $$command && " $$commands " == *" $${COMP_WORDS[i]} "* ]] && command=$${COMP_WORDS[i]}
  done
  case $$command in
$1  esac
  case $$word:$$command in
    -*) words=$$options ;;
    *:) words=$$commands ;;
    *:train | *:check | *:nashconv) words=$$("$${COMP_WORDS[0]}" presets 2>/dev/null) ;;
    *) words=$$(command ls "$$runs" 2>/dev/null | command grep -x '[A-Za-z0-9._-]*') ;;
  esac
  COMPREPLY=($$(compgen -W "$$words" -- "$$word"))
}
complete -o default -F _agon agon
)sh";

struct CompletionArgs {
  std::string shell;
  const Cli* cli = nullptr;
};

absl::Status Completion(const Globals& /*globals*/, const CompletionArgs& args) {
  const Syntax root = args.cli->Describe();
  std::vector<std::string> commands;
  std::string cases;
  for (const Syntax& command : root.subcommands) {
    commands.push_back(command.name);
    absl::StrAppendFormat(&cases, "    %s) options='%s' ;;\n", command.name,
                          absl::StrJoin(command.options, " "));
  }
  if (args.shell == "zsh") std::cout << "autoload -U bashcompinit && bashcompinit\n";
  std::cout << absl::Substitute(kBashScript, absl::StrJoin(commands, " "), cases,
                                absl::StrJoin(root.options, " "));
  return absl::OkStatus();
}

absl::Status Presets(const Globals& /*globals*/, const NoArgs& /*args*/) {
  AGON_ASSIGN_OR_RETURN(const std::vector<std::string> names, PresetNames());
  for (const std::string& name : names) std::cout << name << '\n';
  return absl::OkStatus();
}

}  // namespace

void AddCompletionCommand(Cli& cli) {
  cli.Add("presets", "List the configs that can be given by name", Presets,
          /*loads_plugins=*/false);
  auto [command, args] = cli.Add("completion", "Print a script for tab completion", Completion,
                                 /*loads_plugins=*/false);
  command.Choice("SHELL", args.shell, {"bash", "zsh"}, "The shell that will source it");
  args.cli = &cli;
}

}  // namespace agon

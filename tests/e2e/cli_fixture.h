#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace agon {

// Matches a program that ended with `status`, and printed `text` on standard error.
MATCHER_P2(Exits, status, text, "") {
  return arg.status == status && absl::StrContains(arg.err, text);
}

inline void PrintTo(const Ended& ended, std::ostream* out) {
  *out << "status " << ended.status << "\n" << ended.out.substr(0, 2000) << ended.err;
}

std::vector<Json> JsonLines(const std::string& text);

// The live children of a process, by the name of their program.
std::multimap<std::string, pid_t> ChildrenOf(pid_t parent);
bool IsAlive(pid_t pid);

// Runs the agon program on a data folder of its own.
class CliTest : public testing::Test {
 protected:
  // The words of a whole command line.
  Words Command(Words words) const;
  Ended Agon(const Words& words, const std::string& input = "") const {
    return RunProgram(Command(words), input);
  }
  // The standard output of a command that should succeed.
  std::string Output(const Words& words, const std::string& input = "") const;

  // `agon train` for a smoke config.
  static Words Train(const std::string& run_id, const Words& overrides = {},
                     const std::string& config = "connect_four");
  // The same for a run that would go on for days.
  static Words TrainForever(const std::string& run_id) {
    return Train(run_id, {"alphazero.generations=1e6"});
  }

  Json Status(const std::string& run) const {
    return Json::parse(Output({"status", run, "--json"}));
  }
  int Stages(const std::string& run_id) const;
  bool WaitForStages(const std::string& run_id, int stages) const {
    return Eventually([&] { return Stages(run_id) >= stages; });
  }
  // Hashes by path, from the checkpoints' folder.
  std::map<std::string, std::string> Checkpoints(const std::string& run_id) const;

  TempDir data_;
};

}  // namespace agon

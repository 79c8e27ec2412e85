#include "base/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>

#include "absl/time/clock.h"
#include "base/files.h"
#include "base/stop.h"

namespace agon {
namespace {

// Each is NAME=VALUE, under its name.
std::map<std::string, std::string>& ChildVariables() {
  static auto* const kVariables = new std::map<std::string, std::string>;
  return *kVariables;
}

}  // namespace

void SetChildVariable(const std::string& name, const std::string& value) {
  ChildVariables()[name] = absl::StrCat(name, "=", value);
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(std::vector<std::string> command,
                                                                  const Options& options) {
  AGON_ASSIGN_OR_RETURN(const File null, File::Open("/dev/null", O_RDWR));
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  std::vector<char*> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (std::ranges::count(options.hidden, name) == 0 && !ChildVariables().contains(name)) {
      variables.push_back(*entry);
    }
  }
  for (auto& [name, assignment] : ChildVariables()) variables.push_back(assignment.data());
  variables.push_back(nullptr);

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "cannot start " + command[0]);
  if (pid > 0) return std::make_unique<ChildProcess>(pid);

  // Only async-signal-safe calls from here on.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  dup2(options.input < 0 ? null.fd() : options.input, STDIN_FILENO);
  dup2(options.output < 0 ? null.fd() : options.output, STDOUT_FILENO);
  dup2(options.error < 0 ? null.fd() : options.error, STDERR_FILENO);
  if (options.inherit >= 0) fcntl(options.inherit, F_SETFD, 0);
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + options.niceness);
  execve(argv[0], argv.data(), variables.data());
  _exit(127);
}

ChildProcess::~ChildProcess() {
  Signal(SIGKILL);
  Wait(absl::InfiniteDuration());
}

void ChildProcess::Signal(int number) const {
  if (!exit_status_) kill(pid_, number);
}

void ChildProcess::SignalGroup(int number) const {
  if (!exit_status_) kill(-pid_, number);
}

std::optional<int> ChildProcess::Wait(absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  while (!exit_status_) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) != 0) {
      exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (SteadyNow() >= deadline) {
      break;
    } else {
      absl::SleepFor(absl::Milliseconds(5));
    }
  }
  return exit_status_;
}

}  // namespace agon

#include "play/gtp/engine_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/ascii.h"
#include "base/stop.h"
#include "base/text.h"

namespace agon::gtp {
namespace {

constexpr size_t kMostAnswerBytes = 1 << 20;
constexpr int kPollMilliseconds = 100;

}  // namespace

absl::StatusOr<std::unique_ptr<EngineProcess>> EngineProcess::Start(const std::string& command,
                                                                    absl::Duration patience,
                                                                    std::stop_token stop) {
  // Unlike a pipe, a socket can be written to without a signal if the other end has gone.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot connect to it");
  }
  File ours(ends[0], "engine");
  const File theirs(ends[1], "engine");
  File errors(memfd_create("engine-errors", MFD_CLOEXEC), "engine");
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot watch it");
  const File watched(ends[0], "engine");
  File lifeline(ends[1], "engine");
  // However this process ends, the pipe closes, and the shell's whole group is killed.
  const std::string script = absl::StrCat("(read -r line; kill -KILL 0) </dev/fd/", watched.fd(),
                                          " >/dev/null & ", command);
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<ChildProcess> child,
                        ChildProcess::Start({"/bin/sh", "-c", script}, {.input = theirs.fd(),
                                                                        .output = theirs.fd(),
                                                                        .error = errors.fd(),
                                                                        .inherit = watched.fd(),
                                                                        .hidden = {"AGON_TOKEN"}}));
  return std::make_unique<EngineProcess>(std::move(ours), std::move(errors), std::move(lifeline),
                                         std::move(child), patience, std::move(stop));
}

EngineProcess::EngineProcess(File socket, File errors, File lifeline,
                             std::unique_ptr<ChildProcess> child, absl::Duration patience,
                             std::stop_token stop)
    : socket_(std::move(socket)),
      errors_(std::move(errors)),
      lifeline_(std::move(lifeline)),
      child_(std::move(child)),
      patience_(patience),
      stop_(std::move(stop)) {}

EngineProcess::~EngineProcess() { child_->SignalGroup(SIGKILL); }

Answer EngineProcess::Ask(const std::string& command) {
  const std::string line = command + '\n';
  const bool sent =
      send(socket_.fd(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT) == std::ssize(line);
  AGON_ASSIGN_OR_RETURN(const std::string answer,
                        Annotate(sent ? ReadAnswer() : Ended(), "asked " + Quote(command)));
  std::string text(absl::StripAsciiWhitespace(std::string_view(answer).substr(1)));
  if (answer[0] == '=') return text;
  return absl::FailedPreconditionError(
      absl::StrCat("it refused ", Quote(command), " with ", Quote(text)));
}

Answer EngineProcess::ReadAnswer() {
  for (const absl::Time deadline = SteadyNow() + patience_; SteadyNow() < deadline;) {
    if (stop_.stop_requested()) return absl::CancelledError("stopped");
    std::erase(unread_, '\r');
    unread_.erase(0, unread_.find_first_not_of("\n \t"));
    if (unread_.size() > kMostAnswerBytes ||
        (!unread_.empty() && unread_[0] != '=' && unread_[0] != '?')) {
      return absl::FailedPreconditionError(
          absl::StrCat("it answered ", Quote(unread_), ", which is not GTP"));
    }
    if (const size_t end = unread_.find("\n\n"); end != std::string::npos) {
      return std::exchange(unread_, unread_.substr(end)).substr(0, end);
    }
    pollfd readable{.fd = socket_.fd(), .events = POLLIN};
    if (poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    std::array<char, 4096> buffer{};
    const ssize_t count = read(socket_.fd(), buffer.data(), buffer.size());
    if (count <= 0) return Ended();
    unread_.append(buffer.data(), count);
  }
  return absl::FailedPreconditionError(
      absl::StrCat("it gave no answer in ", absl::FormatDuration(patience_),
                   "; if it is only slow, raise --engine-seconds"));
}

absl::Status EngineProcess::Ended() {
  const std::optional<int> status = child_->Wait(absl::Seconds(1));
  std::string tail(1000, '\0');
  const off_t first = std::max<off_t>(0, lseek(errors_.fd(), 0, SEEK_END) - std::ssize(tail));
  tail.resize(std::max<ssize_t>(0, pread(errors_.fd(), tail.data(), tail.size(), first)));
  return absl::FailedPreconditionError(
      absl::StrCat("it ended", status ? absl::StrCat(" with status ", *status) : "",
                   LastLine(tail).empty() ? "" : ", after it said " + Quote(LastLine(tail))));
}

}  // namespace agon::gtp

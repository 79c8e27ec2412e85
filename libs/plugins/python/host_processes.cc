#include "plugins/python/host_processes.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <future>
#include <stdexcept>
#include <thread>

#include "absl/strings/match.h"
#include "base/child_process.h"
#include "base/mutex.h"
#include "base/stop.h"

namespace agon::python {
namespace {

// -c puts the working directory first among the places of modules, where it would shadow others.
constexpr const char* kHostProgram =
    "import sys; sys.path[:] = filter(None, sys.path); import agon._host; agon._host.main()";
// Imports can be slow, above all from a shared disk.
constexpr int kLeastSecondsToStart = 120;
constexpr size_t kMostFileBytes = 256 << 20;

// One Python, on a socket that is its standard input. Each message follows its length.
class HostProcess {
 public:
  static absl::StatusOr<std::unique_ptr<HostProcess>> Start(const std::string& python) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      return absl::ErrnoToStatus(errno, "cannot start " + python);
    }
    auto process = std::make_unique<HostProcess>(File(ends[0], python));
    const File far_end(ends[1], python);
    // Waiting is counted in these ticks, so that a suspended program is not taken to have hung.
    const timeval tick{.tv_sec = 1};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick);

    std::vector<std::string> command = {python, "-c", kHostProgram};
    if (!absl::StrContains(python, '/')) command.insert(command.begin(), "/usr/bin/env");
    std::packaged_task start([&] {
      return ChildProcess::Start(
          command, {.input = far_end.fd(), .output = STDERR_FILENO, .error = STDERR_FILENO});
    });
    auto started = start.get_future();
    process->parent_ =
        std::jthread([start = std::move(start)](const std::stop_token& stop) mutable {
          start();
          while (SleepFor(absl::Hours(1), stop)) {
          }
        });
    AGON_ASSIGN_OR_RETURN(process->child_, started.get());
    return process;
  }

  explicit HostProcess(File socket) : socket_(std::move(socket)) {}

  // DeadlineExceeded if it hangs, and Aborted if it ends. After either, it is of no more use.
  absl::StatusOr<std::string> Exchange(std::string_view request, int seconds) {
    auto length = static_cast<uint32_t>(request.size());
    const std::string_view length_bytes(reinterpret_cast<const char*>(&length), sizeof length);
    AGON_RETURN_IF_ERROR(Send(absl::StrCat(length_bytes, request)));
    // Most replies come in one piece, with their length.
    size_t received = 0;
    AGON_RETURN_IF_ERROR(ReceiveAtLeast(sizeof length, received, seconds));
    std::memcpy(&length, buffer_.data(), sizeof length);
    AGON_RETURN_IF_ERROR(ReceiveAtLeast(sizeof length + length, received, seconds));
    return buffer_.substr(sizeof length, length);
  }

 private:
  absl::Status Send(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_.fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return Ended();
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    return absl::OkStatus();
  }

  absl::Status ReceiveAtLeast(size_t wanted, size_t& received, int seconds) {
    buffer_.resize(std::max(buffer_.size(), wanted));
    for (int ticks = 0; received < wanted;) {
      const ssize_t count = recv(socket_.fd(), &buffer_[received], buffer_.size() - received, 0);
      if (count > 0) {
        received += count;
      } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        return Ended();
      } else if (errno == EAGAIN && ++ticks == seconds) {
        return absl::DeadlineExceededError(
            absl::StrCat("it has hung: a call to it has not returned after ", seconds, " s"));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Ended() {
    const std::optional<int> status = child_->Wait(absl::Seconds(5));
    return absl::AbortedError(status ? absl::StrCat("its Python ended with status ", *status)
                                     : "its Python no longer answers");
  }

  File socket_;
  std::string buffer_ = std::string(4096, '\0');
  // A child dies with the thread that started it, and those who ask may be short-lived.
  std::jthread parent_;
  std::unique_ptr<ChildProcess> child_;
};

class HostPool final : public Host {
 public:
  HostPool(const Path& file, std::string_view source, HostOptions options)
      : name_("plug-in " + file.filename().string()),
        greeting_(
            absl::StrCat(std::filesystem::absolute(file).native(), std::string(1, '\0'), source)),
        options_(std::move(options)) {}

  struct Started {
    std::unique_ptr<HostProcess> process;
    std::string description;
  };

  // The first message is the file's path and text, and its answer describes the games.
  absl::StatusOr<Started> Start() const {
    AGON_ASSIGN_OR_RETURN(auto process, HostProcess::Start(options_.python));
    absl::StatusOr<std::string> reply =
        process->Exchange(greeting_, std::max(options_.seconds, kLeastSecondsToStart));
    if (absl::IsAborted(reply.status())) {
      return absl::AbortedError(absl::StrCat(reply.status().message(), "; does ", options_.python,
                                             " have the package agon? --python names another"));
    }
    AGON_RETURN_IF_ERROR(reply.status());
    return CatchExceptions([&]() -> absl::StatusOr<Started> {
      return Started{std::move(process), std::string(Answer(*std::move(reply)).rest())};
    });
  }

  std::string Exchange(std::string_view request) override {
    absl::StatusOr<std::string> reply = ExchangeWith(TakeIdle(), request);
    // It may have been killed from outside.
    if (absl::IsAborted(reply.status())) reply = ExchangeWith(nullptr, request);
    if (!reply.ok()) throw std::runtime_error(absl::StrCat(name_, ": ", reply.status().message()));
    return *std::move(reply);
  }

 private:
  struct Idle {
    std::unique_ptr<HostProcess> process;
    std::thread::id last_user;
  };

  // The one that this thread used last has the positions that it is working on. Null if all are
  // busy.
  std::unique_ptr<HostProcess> TakeIdle() {
    const MutexLock lock(mutex_);
    if (idle_.empty()) return nullptr;
    auto chosen = std::ranges::find(idle_, std::this_thread::get_id(), &Idle::last_user);
    if (chosen == idle_.end()) chosen = idle_.begin();
    std::unique_ptr<HostProcess> process = std::move(chosen->process);
    idle_.erase(chosen);
    return process;
  }

  absl::StatusOr<std::string> ExchangeWith(std::unique_ptr<HostProcess> process,
                                           std::string_view request) {
    if (process == nullptr) {
      AGON_ASSIGN_OR_RETURN(Started started, Start());
      process = std::move(started.process);
    }
    AGON_ASSIGN_OR_RETURN(std::string reply, process->Exchange(request, options_.seconds));
    const MutexLock lock(mutex_);
    idle_.push_back({std::move(process), std::this_thread::get_id()});
    return reply;
  }

  const std::string name_;
  const std::string greeting_;
  const HostOptions options_;
  Mutex mutex_;
  std::vector<Idle> idle_ ABSL_GUARDED_BY(mutex_);  // The longest idle is first.
};

}  // namespace

absl::StatusOr<HostedFile> HostInProcesses(const Path& file, const HostOptions& options) {
  AGON_ASSIGN_OR_RETURN(const std::string source, ReadFile(file, kMostFileBytes));
  const auto pool = std::make_shared<HostPool>(file, source, options);
  // That process is not kept, since a coordinator may never ask it anything.
  AGON_ASSIGN_OR_RETURN(HostPool::Started started, pool->Start());
  return HostedFile{std::move(started.description), pool};
}

}  // namespace agon::python

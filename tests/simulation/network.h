#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "base/status.h"
#include "tests/simulation/scheduler.h"

namespace agon::simulation {

// One life of a process on a host. Once it is dead it sends nothing, though its threads have yet to
// end.
struct Process {
  const Host& host;
  bool dead = false;
};

// Calls between hosts. A request and its reply are messages, each with its own fate.
class Network {
 public:
  // The chance of each, for one message.
  struct Faults {
    double loss = 0;
    double repeat = 0;
    double long_delay = 0;
  };

  template <typename Response>
  using Reply = std::function<void(absl::StatusOr<Response>)>;

  explicit Network(Scheduler& scheduler) : scheduler_(scheduler) {}

  void set_faults(const Faults& faults) { faults_ = faults; }
  // In that direction only.
  void Cut(const Host& from, const Host& to) { cuts_.emplace(&from, &to); }
  void MendAll() { cuts_.clear(); }

  // `serve` runs on the server's host, once for each copy of the request that arrives, which may be
  // long after this returns. It may reply later, or never.
  template <typename Response>
  absl::StatusOr<Response> Call(const Process& client, const Host& server, absl::Duration timeout,
                                const std::stop_token& stop,
                                std::function<void(Reply<Response>)> serve) {
    if (client.dead || stop.stop_requested()) return absl::CancelledError("stopped");
    struct Pending {
      std::unique_ptr<Signal> answered;
      std::optional<absl::StatusOr<Response>> answer;
    };
    const auto pending = std::make_shared<Pending>(Pending{scheduler_.NewSignal()});
    const Reply<Response> receive = [pending](absl::StatusOr<Response> answer) {
      if (pending->answer) return;
      pending->answer = std::move(answer);
      pending->answered->Raise();
    };
    const auto reset = [receive] { receive(absl::UnavailableError("the connection broke")); };
    const Reply<Response> reply = [=, this, &host = client.host,
                                   &server](absl::StatusOr<Response> answer) {
      Send(server, host, [receive, answer = std::move(answer)] { receive(answer); }, reset);
    };
    Send(
        client.host, server, [=, this, &server] { scheduler_.On(server, [&] { serve(reply); }); },
        reset);
    pending->answered->Wait(timeout, stop);
    if (pending->answer) return *pending->answer;
    return stop.stop_requested() ? absl::CancelledError("stopped")
                                 : absl::DeadlineExceededError("no answer");
  }

 private:
  // A loss is sometimes noticed, and then calls `reset`.
  void Send(const Host& from, const Host& to, const std::function<void()>& deliver,
            const std::function<void()>& reset);

  Scheduler& scheduler_;
  Faults faults_;
  std::set<std::pair<const Host*, const Host*>> cuts_;
};

}  // namespace agon::simulation

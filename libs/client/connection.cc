#include "client/connection.h"

#include "absl/time/clock.h"
#include "agon/v1/coordinator.grpc.pb.h"
#include "base/stop.h"
#include "base/text.h"
#include "client/run_lock.h"
#include "methods/methods.h"
#include "schedule/run_admin.h"
#include "schedule/run_status.h"
#include "store/local_store.h"
#include "store/remote_store.h"

namespace agon {
namespace {

class RemoteConnection final : public Connection {
 public:
  explicit RemoteConnection(const Peer& peer) : client_(peer), store_(peer) {}

  Store& store() override { return store_; }

  absl::Status Submit(const v1::SubmitRunRequest& request) override {
    return client_.Call(&Stub::SubmitRun, request).status();
  }
  absl::Status Resume(const v1::ResumeRunRequest& request) override {
    return client_.Call(&Stub::ResumeRun, request).status();
  }
  absl::Status Pause(const std::string& run_id) override {
    return client_.Call(&Stub::PauseRun, ForRun<v1::PauseRunRequest>(run_id)).status();
  }
  absl::Status Cancel(const std::string& run_id) override {
    return client_.Call(&Stub::CancelRun, ForRun<v1::CancelRunRequest>(run_id)).status();
  }
  absl::StatusOr<v1::RunStatus> Status(const std::string& run_id) override {
    AGON_ASSIGN_OR_RETURN(
        const v1::GetRunStatusResponse response,
        client_.Call(&Stub::GetRunStatus, ForRun<v1::GetRunStatusRequest>(run_id), kQuickCall));
    return response.status();
  }
  absl::StatusOr<v1::ListAgentsResponse> Agents() override {
    return client_.Call(&Stub::ListAgents, v1::ListAgentsRequest(), kQuickCall);
  }

 private:
  using Stub = v1::CoordinatorService::Stub;
  static constexpr absl::Duration kQuickCall = absl::Seconds(10);

  Client<v1::CoordinatorService> client_;
  RemoteStore store_;
};

class DirectConnection final : public Connection {
 public:
  DirectConnection(const RunPlace& place, bool read_only, std::optional<RunLock> lock)
      : lock_(std::move(lock)),
        unanswered_(read_only && RunLock::Holder(place.directory())),
        store_({.data_dir = place.data_dir, .only_run = place.run_id, .read_only = read_only}),
        admin_(store_, AllMethods()) {}

  Store& store() override { return store_; }

  absl::Status Submit(const v1::SubmitRunRequest& request) override {
    return admin_.Submit(request);
  }
  absl::Status Resume(const v1::ResumeRunRequest& request) override {
    return admin_.Resume(request);
  }
  absl::Status Pause(const std::string& run_id) override { return admin_.Pause(run_id); }
  absl::Status Cancel(const std::string& run_id) override { return admin_.Cancel(run_id); }

  absl::StatusOr<v1::RunStatus> Status(const std::string& run_id) override {
    AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, store_.GetRun(run_id));
    AGON_ASSIGN_OR_RETURN(v1::RunStatus status, DescribeRun(run_id, snapshot, AllMethods()));
    if (snapshot.run().state() != v1::RUN_STATE_RUNNING) return status;
    if (unanswered_) {
      status.add_waiting_for("the coordinator: it does not answer");
    } else {
      status.set_state("stopped");
    }
    return status;
  }
  absl::StatusOr<v1::ListAgentsResponse> Agents() override { return v1::ListAgentsResponse(); }

 private:
  const std::optional<RunLock> lock_;
  const bool unanswered_;  // A launcher has the run, but its coordinator could not be reached.
  LocalStore store_;
  RunAdmin admin_;
};

// Null if the run has no launcher, or its daemons do not answer within a moment.
std::unique_ptr<Connection> DialLauncher(const RunPlace& place) {
  const absl::Time deadline = SteadyNow() + absl::Seconds(3);
  while (const std::optional<std::string> address = RunLock::Holder(place.directory())) {
    const bool last_try = SteadyNow() > deadline;
    if (!address->empty()) {
      std::unique_ptr<Connection> connection = Dial(*address, {});
      // With only the store missing, the coordinator can still say so.
      const absl::Status status = last_try ? connection->Status(place.run_id).status()
                                           : connection->store().GetRun(place.run_id).status();
      if (status.ok()) return connection;
    }
    if (last_try) break;
    absl::SleepFor(absl::Milliseconds(50));
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<RunPlace> PlaceOf(const ClientOptions& options, const std::string& run_id) {
  RunPlace place{run_id, options.coordinator, options.data_dir};
  if (!place.local()) {
    AGON_ASSIGN_OR_RETURN(place.credentials, options.credentials.Load());
  }
  return place;
}

absl::StatusOr<RunPlace> FindRun(const ClientOptions& options, const std::string& run) {
  AGON_ASSIGN_OR_RETURN(RunPlace place, PlaceOf(options, run));
  absl::Status valid_id = CheckRunId(run);
  if (valid_id.ok() && (!place.local() || IsRunDirectory(place.directory()))) return place;
  if (place.local() && !run.empty() && IsRunDirectory(run)) {
    const Path directory = std::filesystem::canonical(run);
    AGON_RETURN_IF_ERROR(Annotate(CheckRunId(directory.filename().native()),
                                  "a run directory's name is its id, so rename it"));
    return RunPlace{.run_id = directory.filename(), .data_dir = directory.parent_path()};
  }
  if (valid_id.ok()) {
    return absl::NotFoundError(absl::StrCat("there is no run ", run, " in ", options.data_dir));
  }
  if (place.local() && run.find('/') != std::string::npos) {
    return absl::InvalidArgumentError(Quote(run) + " is neither a run id nor a run directory");
  }
  return valid_id;
}

absl::StatusOr<std::unique_ptr<Connection>> Connect(const RunPlace& place, Access access) {
  if (!place.local()) return ConnectUnlocked(place);
  if (access != Access::kExclusive) {
    if (std::unique_ptr<Connection> live = DialLauncher(place)) return live;
  }
  if (access == Access::kRead) return std::make_unique<DirectConnection>(place, true, std::nullopt);
  AGON_ASSIGN_OR_RETURN(RunLock lock, RunLock::Acquire(place.directory()));
  return std::make_unique<DirectConnection>(place, false, std::move(lock));
}

absl::StatusOr<OpenedRun> OpenRun(const ClientOptions& options, const std::string& run,
                                  Access access) {
  AGON_ASSIGN_OR_RETURN(const RunPlace place, FindRun(options, run));
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, Connect(place, access));
  return OpenedRun{place.run_id, std::move(connection)};
}

std::unique_ptr<Connection> Dial(const std::string& coordinator, const Credentials& credentials) {
  return std::make_unique<RemoteConnection>(Peer("the coordinator", coordinator, credentials));
}

std::unique_ptr<Connection> ConnectUnlocked(const RunPlace& place) {
  if (!place.local()) return Dial(place.coordinator, place.credentials);
  return std::make_unique<DirectConnection>(place, false, std::nullopt);
}

}  // namespace agon

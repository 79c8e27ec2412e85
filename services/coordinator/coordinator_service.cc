#include "services/coordinator/coordinator_service.h"

#include <atomic>
#include <future>
#include <thread>

#include "absl/time/clock.h"
#include "base/retry.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "rpc/server.h"
#include "schedule/run_status.h"

namespace agon {
namespace {

constexpr size_t kMaxAgentBytes = 64 << 10;

// The coordinator keeps a copy of each.
grpc::Status CheckAgent(const v1::Agent& agent) {
  if (agent.ByteSizeLong() <= kMaxAgentBytes) return grpc::Status::OK;
  return ToGrpc(absl::InvalidArgumentError(
      absl::StrCat("an agent's description may have at most ", kMaxAgentBytes, " bytes")));
}

// Makes `call` on a thread of its own, so that the caller is answered even if a plug-in hangs in
// it.
absl::Status ResultOrHang(std::function<absl::Status()> call) {
  constexpr absl::Duration kTimeToAnswer = absl::Milliseconds(500);
  struct Outcome {
    std::once_flag once;
    std::promise<absl::Status> promise;

    void Set(const absl::Status& status) {
      std::call_once(once, [&] { promise.set_value(status); });
    }
  };
  const auto outcome = std::make_shared<Outcome>();
  std::future<absl::Status> answer = outcome->promise.get_future();
  std::thread([outcome, call = std::move(call), kTimeToAnswer] {
    const OnHang on_hang([outcome, kTimeToAnswer](const absl::Status& cause) {
      outcome->Set(cause);
      absl::SleepFor(kTimeToAnswer);
    });
    outcome->Set(CatchExceptions(call));
  }).detach();
  return answer.get();
}

// An AcquireTask call, which owns itself.
class LeaseCall final : public grpc::ServerUnaryReactor {
 public:
  LeaseCall(Dispatcher& dispatcher, const v1::Agent& agent, v1::AcquireTaskResponse* response)
      : dispatcher_(dispatcher) {
    ticket_ = dispatcher.Acquire(agent, [this, response](std::optional<v1::Task> task) {
      if (task) *response->mutable_task() = *std::move(task);
      Finish(grpc::Status::OK);
    });
  }

  void OnCancel() override {
    const int64_t ticket = ticket_.load();
    dispatcher_.Abandon(ticket);
  }
  void OnDone() override { delete this; }

 private:
  Dispatcher& dispatcher_;
  // gRPC calls OnCancel only after the constructor. This shows that order to ThreadSanitizer.
  std::atomic<int64_t> ticket_ = 0;
};

}  // namespace

grpc::ServerUnaryReactor* CoordinatorService::AcquireTask(grpc::CallbackServerContext* context,
                                                          const v1::AcquireTaskRequest* request,
                                                          v1::AcquireTaskResponse* response) {
  const grpc::Status status =
      context->IsCancelled() ? grpc::Status::CANCELLED : CheckAgent(request->agent());
  if (status.ok()) return new LeaseCall(dispatcher_, request->agent(), response);
  grpc::ServerUnaryReactor* refusal = context->DefaultReactor();
  refusal->Finish(status);
  return refusal;
}

grpc::Status CoordinatorService::Heartbeat(grpc::ServerContext* /*context*/,
                                           const v1::HeartbeatRequest* request,
                                           v1::HeartbeatResponse* response) {
  grpc::Status status = CheckAgent(request->agent());
  if (status.ok()) *response = dispatcher_.Heartbeat(*request);
  return status;
}

grpc::Status CoordinatorService::FinishTask(grpc::ServerContext* /*context*/,
                                            const v1::FinishTaskRequest* request,
                                            v1::FinishTaskResponse* /*response*/) {
  if (dispatcher_.Finish(*request)) reconciler_.Wake(request->task().run_id());
  return grpc::Status::OK;
}

grpc::Status CoordinatorService::SubmitRun(grpc::ServerContext* /*context*/,
                                           const v1::SubmitRunRequest* request,
                                           v1::SubmitRunResponse* /*response*/) {
  return Administer(request->run_id(), [this, copy = *request] { return admin_.Submit(copy); });
}

grpc::Status CoordinatorService::ResumeRun(grpc::ServerContext* /*context*/,
                                           const v1::ResumeRunRequest* request,
                                           v1::ResumeRunResponse* /*response*/) {
  return Administer(request->run_id(), [this, copy = *request] { return admin_.Resume(copy); });
}

grpc::Status CoordinatorService::PauseRun(grpc::ServerContext* /*context*/,
                                          const v1::PauseRunRequest* request,
                                          v1::PauseRunResponse* /*response*/) {
  return Administer(request->run_id(), [this, id = request->run_id()] { return admin_.Pause(id); });
}

grpc::Status CoordinatorService::CancelRun(grpc::ServerContext* /*context*/,
                                           const v1::CancelRunRequest* request,
                                           v1::CancelRunResponse* /*response*/) {
  return Administer(request->run_id(),
                    [this, id = request->run_id()] { return admin_.Cancel(id); });
}

grpc::Status CoordinatorService::GetRunStatus(grpc::ServerContext* /*context*/,
                                              const v1::GetRunStatusRequest* request,
                                              v1::GetRunStatusResponse* response) {
  return Respond(response->mutable_status(), [&] { return StatusOf(request->run_id()); });
}

grpc::Status CoordinatorService::ListAgents(grpc::ServerContext* /*context*/,
                                            const v1::ListAgentsRequest* /*request*/,
                                            v1::ListAgentsResponse* response) {
  *response = dispatcher_.Agents();
  return grpc::Status::OK;
}

grpc::Status CoordinatorService::Administer(const std::string& run_id,
                                            std::function<absl::Status()> call) {
  const absl::Status status = ResultOrHang(std::move(call));
  if (status.ok()) reconciler_.Wake(run_id);
  return ToGrpc(status);
}

absl::StatusOr<v1::RunStatus> CoordinatorService::StatusOf(const std::string& run_id) {
  const OnHang on_hang([this, run_id](const absl::Status& cause) {
    admin_.Fail(run_id, cause.message()).IgnoreError();
  });
  const absl::StatusOr<v1::GetRunResponse> snapshot = store_.GetRun(run_id);
  v1::RunStatus status;
  if (snapshot.ok()) {
    AGON_ASSIGN_OR_RETURN(status, DescribeRun(run_id, *snapshot, methods_));
    if (snapshot->run().state() != v1::RUN_STATE_RUNNING) return status;
    if (const auto method = methods_.For(snapshot->run()); !method.ok()) {
      status.add_waiting_for(absl::StrCat("another coordinator: ", method.status().message()));
      return status;
    }
  } else if (IsTransient(snapshot.status()) && dispatcher_.HasRun(run_id)) {
    status.set_run_id(run_id);
    status.set_state(StateName(v1::RUN_STATE_RUNNING));
    status.add_waiting_for(ToUtf8(snapshot.status().message()));
  } else {
    return snapshot.status();
  }
  dispatcher_.Describe(status);
  if (snapshot.ok() && status.waiting_for().empty()) {
    const std::string& device = snapshot->run().config().device();
    if (!dispatcher_.FindLearner(device))
      status.add_waiting_for("a learner with the device " + device);
  }
  return status;
}

}  // namespace agon

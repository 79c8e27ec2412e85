#include "services/coordinator/coordinator_service.h"

#include "base/retry.h"
#include "base/text.h"
#include "rpc/server.h"
#include "schedule/run_status.h"

namespace agon {

grpc::Status CoordinatorService::AcquireTask(grpc::ServerContext* context,
                                             const v1::AcquireTaskRequest* request,
                                             v1::AcquireTaskResponse* response) {
  std::optional<v1::Task> task =
      dispatcher_.Acquire(request->agent(), [&] { return context->IsCancelled(); });
  if (task) *response->mutable_task() = *std::move(task);
  return grpc::Status::OK;
}

grpc::Status CoordinatorService::Heartbeat(grpc::ServerContext* /*context*/,
                                           const v1::HeartbeatRequest* request,
                                           v1::HeartbeatResponse* response) {
  *response = dispatcher_.Heartbeat(*request);
  return grpc::Status::OK;
}

grpc::Status CoordinatorService::FinishTask(grpc::ServerContext* /*context*/,
                                            const v1::FinishTaskRequest* request,
                                            v1::FinishTaskResponse* /*response*/) {
  dispatcher_.Finish(*request);
  reconciler_.Wake(request->task().run_id());
  return grpc::Status::OK;
}

grpc::Status CoordinatorService::SubmitRun(grpc::ServerContext* /*context*/,
                                           const v1::SubmitRunRequest* request,
                                           v1::SubmitRunResponse* /*response*/) {
  return Administer(request->run_id(), [&] { return admin_.Submit(*request); });
}

grpc::Status CoordinatorService::ResumeRun(grpc::ServerContext* /*context*/,
                                           const v1::ResumeRunRequest* request,
                                           v1::ResumeRunResponse* /*response*/) {
  const std::vector<std::string> overrides(request->overrides().begin(),
                                           request->overrides().end());
  return Administer(request->run_id(), [&] { return admin_.Resume(request->run_id(), overrides); });
}

grpc::Status CoordinatorService::PauseRun(grpc::ServerContext* /*context*/,
                                          const v1::PauseRunRequest* request,
                                          v1::PauseRunResponse* /*response*/) {
  return Administer(request->run_id(), [&] { return admin_.Pause(request->run_id()); });
}

grpc::Status CoordinatorService::CancelRun(grpc::ServerContext* /*context*/,
                                           const v1::CancelRunRequest* request,
                                           v1::CancelRunResponse* /*response*/) {
  return Administer(request->run_id(), [&] { return admin_.Cancel(request->run_id()); });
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
                                            const std::function<absl::Status()>& call) {
  const absl::Status status = CatchExceptions(call);
  if (status.ok()) reconciler_.Wake(run_id);
  return ToGrpc(status);
}

absl::StatusOr<v1::RunStatus> CoordinatorService::StatusOf(const std::string& run_id) {
  const absl::StatusOr<v1::GetRunResponse> snapshot = store_.GetRun(run_id);
  v1::RunStatus status;
  if (snapshot.ok()) {
    AGON_ASSIGN_OR_RETURN(status, DescribeRun(run_id, *snapshot, methods_));
    if (snapshot->run().state() != v1::RUN_STATE_RUNNING) return status;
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

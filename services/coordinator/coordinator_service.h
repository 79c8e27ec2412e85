#pragma once

#include "agon/v1/coordinator.grpc.pb.h"
#include "schedule/run_admin.h"
#include "services/coordinator/reconciler.h"

namespace agon {

// The coordinator's RPC handlers, and the parts behind them.
class CoordinatorService final : public v1::CoordinatorService::WithCallbackMethod_AcquireTask<
                                     v1::CoordinatorService::Service> {
 public:
  CoordinatorService(Store& store, const Methods& methods, absl::Duration lease_time)
      : store_(store),
        methods_(methods),
        admin_(store, methods),
        dispatcher_(lease_time),
        reconciler_(store, methods, dispatcher_) {}

  // Begins to drive runs.
  void Start() { reconciler_.Start(); }

  Dispatcher& dispatcher() { return dispatcher_; }

  grpc::ServerUnaryReactor* AcquireTask(grpc::CallbackServerContext* context,
                                        const v1::AcquireTaskRequest* request,
                                        v1::AcquireTaskResponse* response) override;
  grpc::Status Heartbeat(grpc::ServerContext* context, const v1::HeartbeatRequest* request,
                         v1::HeartbeatResponse* response) override;
  grpc::Status FinishTask(grpc::ServerContext* context, const v1::FinishTaskRequest* request,
                          v1::FinishTaskResponse* response) override;
  grpc::Status SubmitRun(grpc::ServerContext* context, const v1::SubmitRunRequest* request,
                         v1::SubmitRunResponse* response) override;
  grpc::Status ResumeRun(grpc::ServerContext* context, const v1::ResumeRunRequest* request,
                         v1::ResumeRunResponse* response) override;
  grpc::Status PauseRun(grpc::ServerContext* context, const v1::PauseRunRequest* request,
                        v1::PauseRunResponse* response) override;
  grpc::Status CancelRun(grpc::ServerContext* context, const v1::CancelRunRequest* request,
                         v1::CancelRunResponse* response) override;
  grpc::Status GetRunStatus(grpc::ServerContext* context, const v1::GetRunStatusRequest* request,
                            v1::GetRunStatusResponse* response) override;
  grpc::Status ListAgents(grpc::ServerContext* context, const v1::ListAgentsRequest* request,
                          v1::ListAgentsResponse* response) override;

 private:
  // Runs an admin call, and has the run looked at.
  grpc::Status Administer(const std::string& run_id, std::function<absl::Status()> call);
  absl::StatusOr<v1::RunStatus> StatusOf(const std::string& run_id);

  Store& store_;
  const Methods& methods_;
  RunAdmin admin_;
  Dispatcher dispatcher_;
  Reconciler reconciler_;
};

}  // namespace agon

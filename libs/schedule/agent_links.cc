#include "schedule/agent_links.h"

#include "agon/v1/coordinator.grpc.pb.h"
#include "store/remote_store.h"

namespace agon {
namespace {

class GrpcLinks final : public AgentLinks {
 public:
  GrpcLinks(Peer coordinator, Peer store)
      : coordinator_(std::move(coordinator)), store_(std::move(store)) {}

  absl::StatusOr<v1::AcquireTaskResponse> AcquireTask(const v1::AcquireTaskRequest& request,
                                                      const std::stop_token& stop) override {
    return Coordinator(coordinator_, stop).Call(&Coordinator::Stub::AcquireTask, request);
  }

  absl::StatusOr<v1::HeartbeatResponse> Heartbeat(const v1::HeartbeatRequest& request,
                                                  absl::Duration timeout,
                                                  const std::stop_token& stop) override {
    return Coordinator(coordinator_, stop).Call(&Coordinator::Stub::Heartbeat, request, timeout);
  }

  absl::Status FinishTask(const v1::FinishTaskRequest& request, absl::Duration timeout,
                          const std::stop_token& stop) override {
    return Coordinator(coordinator_, stop)
        .Call(&Coordinator::Stub::FinishTask, request, timeout)
        .status();
  }

  std::unique_ptr<Store> OpenStore(const std::stop_token& stop) override {
    return std::make_unique<RemoteStore>(store_, stop);
  }

 private:
  using Coordinator = Client<v1::CoordinatorService>;

  const Peer coordinator_;
  const Peer store_;
};

}  // namespace

std::unique_ptr<AgentLinks> LinksOverGrpc(Peer coordinator, Peer store) {
  return std::make_unique<GrpcLinks>(std::move(coordinator), std::move(store));
}

}  // namespace agon

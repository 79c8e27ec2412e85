#pragma once

#include <memory>
#include <stop_token>

#include "agon/v1/coordinator.pb.h"
#include "rpc/client.h"
#include "store/store.h"

namespace agon {

// How an agent reaches the coordinator and the store. Each call is one attempt, which a stop
// request cancels. Thread-safe.
class AgentLinks {
 public:
  virtual ~AgentLinks() = default;

  virtual absl::StatusOr<v1::AcquireTaskResponse> AcquireTask(const v1::AcquireTaskRequest& request,
                                                              const std::stop_token& stop) = 0;
  virtual absl::StatusOr<v1::HeartbeatResponse> Heartbeat(const v1::HeartbeatRequest& request,
                                                          absl::Duration timeout,
                                                          const std::stop_token& stop) = 0;
  virtual absl::Status FinishTask(const v1::FinishTaskRequest& request, absl::Duration timeout,
                                  const std::stop_token& stop) = 0;
  virtual std::unique_ptr<Store> OpenStore(const std::stop_token& stop) = 0;
};

std::unique_ptr<AgentLinks> LinksOverGrpc(Peer coordinator, Peer store);

}  // namespace agon

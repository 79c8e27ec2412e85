#pragma once

#include <memory>
#include <string>

#include "base/reserved_port.h"
#include "rpc/server.h"
#include "schedule/agent.h"
#include "services/coordinator/coordinator_service.h"
#include "store/local_store.h"
#include "store/remote_store.h"
#include "tests/support/programs.h"

namespace agon {

// A store and a coordinator in this process, on RocksDB and gRPC.
class TestCluster {
 public:
  explicit TestCluster(const Methods& methods);

  // A coordinator on the cluster's store.
  struct Coordinator {
    Coordinator(const TestCluster& cluster, const std::string& address);

    RemoteStore store;
    CoordinatorService service;
    std::unique_ptr<Server> server;
  };

  // It works until it is destroyed. By default it dials the cluster's own coordinator.
  std::unique_ptr<Agent> AddAgent(v1::Role role, TaskHandlers handlers, int slots = 1,
                                  const Coordinator* coordinator = nullptr,
                                  const std::string& device = "cpu") const;

  void RestartCoordinator();

  absl::Status Submit(const std::string& run_id, const v1::Config& config) const;
  absl::Status Resume(const std::string& run_id, const std::vector<std::string>& overrides = {});
  v1::RunStatus Status(const std::string& run_id) const;
  v1::ListAgentsResponse Agents() const { return coordinator_->service.dispatcher().Agents(); }
  // Until it is neither running nor paused.
  v1::RunStatus WaitForEnd(const std::string& run_id) const;
  std::vector<Json> Metrics(const std::string& run_id);

  const Path& data() const { return data_.path(); }
  Store& store() { return store_; }
  RunAdmin admin() { return {store_, methods_}; }

 private:
  Client<v1::CoordinatorService> Dial() const;

  const Methods& methods_;
  TempDir data_;
  LocalStore store_;
  std::unique_ptr<grpc::Service> store_service_;
  std::unique_ptr<Server> store_server_;
  ReservedPort coordinator_port_ = ReservedPort::Reserve().value();
  std::unique_ptr<Coordinator> coordinator_;
};

}  // namespace agon

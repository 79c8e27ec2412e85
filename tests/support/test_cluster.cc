#include "tests/support/test_cluster.h"

#include "absl/strings/str_split.h"
#include "report/report_task.h"
#include "store/store_service.h"

namespace agon {
namespace {

using Stub = v1::CoordinatorService::Stub;

constexpr const char* kAnyPort = "127.0.0.1:0";

}  // namespace

TestCluster::Coordinator::Coordinator(const TestCluster& cluster, const std::string& address)
    : store(Peer("the store", cluster.store_server_->address())),
      service(store, cluster.methods_, absl::Seconds(5)),
      server(Server::Start(address, {&service}).value()) {
  service.Start();
}

TestCluster::TestCluster(const Methods& methods)
    : methods_(methods),
      store_({.data_dir = data_.path()}),
      store_service_(MakeStoreService(store_)),
      store_server_(Server::Start(kAnyPort, {store_service_.get()}).value()),
      coordinator_(std::make_unique<Coordinator>(*this, coordinator_port_.address())) {}

std::unique_ptr<Agent> TestCluster::AddAgent(v1::Role role, TaskHandlers handlers, int slots,
                                             const Coordinator* coordinator,
                                             const std::string& device) const {
  v1::Agent self;
  self.set_name(UniqueId());
  self.set_role(role);
  self.set_slots(slots);
  self.add_devices(device);
  for (const std::string& rules : methods_.KnownRules()) self.add_rules(rules);
  const Coordinator& dialled = coordinator != nullptr ? *coordinator : *coordinator_;
  return std::make_unique<Agent>(self, WithReportTask(std::move(handlers), methods_),
                                 LinksOverGrpc(Peer("the coordinator", dialled.server->address()),
                                               Peer("the store", store_server_->address())));
}

void TestCluster::RestartCoordinator() {
  coordinator_.reset();
  coordinator_ = std::make_unique<Coordinator>(*this, coordinator_port_.address());
}

absl::Status TestCluster::Submit(const std::string& run_id, const v1::Config& config) const {
  auto request = ForRun<v1::SubmitRunRequest>(run_id);
  *request.mutable_config() = config;
  AGON_ASSIGN_OR_RETURN(const Method* method, methods_.For(config));
  AGON_ASSIGN_OR_RETURN(const std::string files, method->PackFiles(config));
  if (!files.empty()) {
    AGON_ASSIGN_OR_RETURN(*request.mutable_packed_files(), coordinator_->store.Upload("", files));
  }
  return Dial().Call(&Stub::SubmitRun, request).status();
}

absl::Status TestCluster::Resume(const std::string& run_id,
                                 const std::vector<std::string>& overrides) {
  auto request = ForRun<v1::ResumeRunRequest>(run_id);
  request.mutable_overrides()->Assign(overrides.begin(), overrides.end());
  return admin().Resume(request);
}

v1::RunStatus TestCluster::Status(const std::string& run_id) const {
  return Dial().Call(&Stub::GetRunStatus, ForRun<v1::GetRunStatusRequest>(run_id)).value().status();
}

v1::RunStatus TestCluster::WaitForEnd(const std::string& run_id) const {
  // One connection for all the polls: a daemon without a token looks up the owner of each new one.
  const auto client = Dial();
  const auto request = ForRun<v1::GetRunStatusRequest>(run_id);
  v1::RunStatus status;
  Eventually([&] {
    status = client.Call(&Stub::GetRunStatus, request).value().status();
    return status.state() != "running" && status.state() != "paused";
  });
  return status;
}

std::vector<Json> TestCluster::Metrics(const std::string& run_id) {
  const std::string text = store_.ReadView(run_id, "metrics.jsonl").value();
  std::vector<Json> rows;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    rows.push_back(Json::parse(line));
  }
  return rows;
}

Client<v1::CoordinatorService> TestCluster::Dial() const {
  return Client<v1::CoordinatorService>(Peer("the coordinator", coordinator_->server->address()));
}

}  // namespace agon

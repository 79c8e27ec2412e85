#include "tests/simulation/cluster.h"

#include <ranges>

#include "methods/methods.h"
#include "schedule/task_matching.h"
#include "services/coordinator/reconciler.h"

namespace agon::simulation {
namespace {

constexpr absl::Duration kLeaseTime = absl::Seconds(5);

}  // namespace

class Cluster::CoordinatorDaemon final : public Daemon {
 public:
  // What CoordinatorService holds, without gRPC.
  struct Life {
    Life(Cluster& cluster, const Host& host)
        : process{host}, store(cluster.network_, process, cluster.store_, stop.get_token()) {
      reconciler.Start();
    }

    Process process;
    std::stop_source stop;
    StoreClient store;
    Dispatcher dispatcher{kLeaseTime};
    Reconciler reconciler{store, AllMethods(), dispatcher};
  };

  CoordinatorDaemon(Cluster& cluster, int number)
      : Daemon(absl::StrCat("coordinator-", number)), cluster_(cluster) {}

  Life* life() const { return life_.get(); }
  bool running() const override { return life_ != nullptr; }

  void Start() override {
    cluster_.scheduler_.On(host(), [&] { life_ = std::make_unique<Life>(cluster_, host()); });
  }

  void Stop(bool /*killed*/) override {
    const std::unique_ptr<Life> ending = std::move(life_);
    ending->process.dead = true;
    ending->stop.request_stop();
  }

 private:
  Cluster& cluster_;
  std::unique_ptr<Life> life_;
};

// After a failed call it tries the next coordinator, as it would behind a Service.
class Cluster::Links final : public AgentLinks {
 public:
  Links(Cluster& cluster, const Process& process)
      : cluster_(cluster),
        process_(process),
        dialled_(cluster.scheduler_.rng().Below(cluster.coordinators_.size())) {}

  absl::StatusOr<v1::AcquireTaskResponse> AcquireTask(const v1::AcquireTaskRequest& request,
                                                      const std::stop_token& stop) override {
    const auto agent = std::make_shared<v1::Agent>(request.agent());
    return Call<v1::AcquireTaskResponse>(
        kCallTimeout, stop, [agent](Life& life, const auto& reply) {
          life.dispatcher.Acquire(*agent, [agent, reply](std::optional<v1::Task> task) {
            v1::AcquireTaskResponse response;
            if (task) *response.mutable_task() = *std::move(task);
            reply(response);
          });
        });
  }

  absl::StatusOr<v1::HeartbeatResponse> Heartbeat(const v1::HeartbeatRequest& request,
                                                  absl::Duration timeout,
                                                  const std::stop_token& stop) override {
    return Call<v1::HeartbeatResponse>(timeout, stop, [request](Life& life, const auto& reply) {
      reply(life.dispatcher.Heartbeat(request));
    });
  }

  absl::Status FinishTask(const v1::FinishTaskRequest& request, absl::Duration timeout,
                          const std::stop_token& stop) override {
    const auto finish = [request](Life& life, const auto& reply) {
      if (life.dispatcher.Finish(request)) life.reconciler.Wake(request.task().run_id());
      reply(true);
    };
    return Call<bool>(timeout, stop, finish).status();
  }

  std::unique_ptr<Store> OpenStore(const std::stop_token& stop) override {
    return std::make_unique<StoreClient>(cluster_.network_, process_, cluster_.store_, stop);
  }

 private:
  using Life = CoordinatorDaemon::Life;

  template <typename Response>
  absl::StatusOr<Response> Call(
      absl::Duration timeout, const std::stop_token& stop,
      const std::function<void(Life&, const Network::Reply<Response>&)>& handle) {
    const size_t dialled = dialled_;
    CoordinatorDaemon& coordinator = *cluster_.coordinators_[dialled];
    const auto serve = [&coordinator, handle](const Network::Reply<Response>& reply) {
      if (coordinator.running()) {
        handle(*coordinator.life(), reply);
      } else {
        reply(absl::UnavailableError("the coordinator is down"));
      }
    };
    auto response =
        cluster_.network_.Call<Response>(process_, coordinator.host(), timeout, stop, serve);
    if (!response.ok()) dialled_ = (dialled + 1) % cluster_.coordinators_.size();
    return response;
  }

  Cluster& cluster_;
  const Process& process_;
  size_t dialled_;
};

// It has one slot, since slots share a lock while one of them downloads.
class Cluster::AgentDaemon final : public Daemon {
 public:
  AgentDaemon(Cluster& cluster, v1::Role role, int number, const TaskHandlers& handlers)
      : Daemon(absl::StrCat(RoleName(role), "-", number)),
        cluster_(cluster),
        role_(role),
        handlers_(handlers) {}

  bool running() const override { return agent_ != nullptr; }

  void Start() override {
    static const std::vector<std::string> kRules = AllMethods().KnownRules();
    v1::Agent self;
    // Only a restart under the same name frees its leases at once.
    const bool renamed = cluster_.scheduler_.Happens(0.5);
    self.set_name(absl::StrCat(host().name, renamed ? absl::StrCat("-", ++lives_) : ""));
    self.set_role(role_);
    self.set_slots(1);
    self.add_devices("cpu");
    self.mutable_rules()->Assign(kRules.begin(), kRules.end());
    process_ = std::make_unique<Process>(Process{host()});
    cluster_.scheduler_.On(host(), [&] {
      agent_ =
          std::make_unique<Agent>(self, handlers_, std::make_unique<Links>(cluster_, *process_));
    });
  }

  void Stop(bool killed) override {
    process_->dead = killed;
    agent_.reset();
  }

 private:
  Cluster& cluster_;
  const v1::Role role_;
  const TaskHandlers& handlers_;
  int lives_ = 0;
  std::unique_ptr<Process> process_;
  std::unique_ptr<Agent> agent_;
};

Cluster::Cluster(Scheduler& scheduler, Disk& disk, const Size& size,
                 const TaskHandlers& worker_tasks, const TaskHandlers& learner_tasks)
    : scheduler_(scheduler), network_(scheduler), store_(scheduler, disk) {
  for (int i = 0; i < size.coordinators; ++i) {
    auto coordinator = std::make_unique<CoordinatorDaemon>(*this, i);
    coordinators_.push_back(coordinator.get());
    daemons_.push_back(std::move(coordinator));
  }
  for (int i = 0; i < size.workers; ++i) {
    daemons_.push_back(std::make_unique<AgentDaemon>(*this, v1::ROLE_WORKER, i, worker_tasks));
  }
  for (int i = 0; i < size.learners; ++i) {
    daemons_.push_back(std::make_unique<AgentDaemon>(*this, v1::ROLE_LEARNER, i, learner_tasks));
  }
  for (const std::unique_ptr<Daemon>& daemon : daemons_) daemon->Start();
}

Cluster::~Cluster() {
  for (const std::unique_ptr<Daemon>& daemon : std::views::reverse(daemons_)) {
    if (daemon->running()) daemon->Stop(/*killed=*/true);
  }
}

}  // namespace agon::simulation

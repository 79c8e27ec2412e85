#include "tests/simulation/schedule.h"

#include "base/stop.h"
#include "methods/methods.h"
#include "methods/tasks.h"
#include "report/report_task.h"
#include "schedule/run_admin.h"
#include "schedule/run_status.h"
#include "tests/simulation/faults.h"
#include "tests/support/temp_dir.h"

namespace agon::simulation {
namespace {

// Together they have every kind of stage: chains of training, early self-play, measurements during
// and after training, retries, several seeds, controls and a closing stage.
constexpr std::array<std::string_view, 4> kConfigs = {R"(
checkpoint_every: 2
calculate_conv: true
nashconv_auto_resume: true
nashconv: {mode: sampled, episodes: 4}
alphazero:
  game: tic_tac_toe
  generations: 4
  best_response_simulations: 2
  network: {blocks: 1, channels: 4, head_channels: 2, hidden_units: 4}
  search: {simulations: 4}
  self_play: {games: 9, games_per_task: 3}
  training: {batch_size: 16, samples_per_position: 1, window_games: 12, steps_per_task: 4}
  evaluation: {every: 3, games: 16, opponents: [random], opponent_games: 2, simulations: 2})",
                                                      R"(
num_runs: 2
calculate_conv: true
nashconv_auto_resume: true
nashconv_auto_resume_threshold: 0
nashconv_auto_resume_step_fraction: 0.5
temporal:
  game: matching_pennies
  reward: payoff
  horizon: 2
  total_timesteps: 1024
  updates_per_generation: 4
  network: {hidden_units: 4}
  satisfaction: {episodes: 8})",
                                                      R"(
nashconv: {every: 1}
equilibrium:
  game: kuhn_poker
  cfr: {iterations: 30, iterations_per_generation: 10})",
                                                      R"(
checkpoint_every: 0
calculate_conv: true
coevolution:
  game: kuhn_poker
  k_per_block: 1
  generation_pairs: 1
  controls: true
  tie_episodes: 2
  matrix_episodes: 2
  hall_of_fame: {draw: nash, share: 0, panel_episodes: 2}
  probe: {every: 0}
  prey: {brain: mlp, population: 2, learn_episodes: 0, episodes: 8}
  predator: {population: 2, learn_episodes: 0, episodes: 8})"};

// Longer than any message's delay and any call's timeout together.
constexpr absl::Duration kTimeToRecover = absl::Minutes(2);

// The scheduler, with the disk behind Agon's own files.
class Machine final : public Scheduler {
 public:
  Machine(uint64_t seed, Disk& disk) : Scheduler(seed), disk_(disk) {}

  int BeforeWrite() override { return disk_.BeforeWrite(); }
  int SyncFile(int fd, bool /*whole*/) override {
    disk_.Sync(fd);
    return 0;
  }

 private:
  Disk& disk_;
};

absl::StatusOr<v1::Config> ReadConfig(std::string_view text) {
  ConfigBuilder builder;
  builder.ReadText(text, "the simulation's config");
  // Faults may take any number of leases, but must never make a task fail.
  for (const char* key : {"device=cpu", "learner_threads=1", "tasks.max_lost_leases=1e6"})
    builder.Override(key);
  return AllMethods().Resolve(std::move(builder));
}

// As a user would, who tries again until the run is there.
absl::Status Submit(Store& store, const v1::Config& config) {
  auto request = ForRun<v1::SubmitRunRequest>(kRunId);
  *request.mutable_config() = config;
  const absl::Status status =
      RetryTransient({}, [&] { return RunAdmin(store, AllMethods()).Submit(request); });
  return absl::IsAlreadyExists(status) ? absl::OkStatus()
                                       : Annotate(status, "the run was not submitted");
}

absl::Status AwaitEnd(Scheduler& scheduler, StoreServer& server, Store& store,
                      absl::Duration deadline) {
  while (scheduler.now() < deadline && server.fault().ok()) {
    SleepFor(absl::Seconds(1), {});
    const absl::StatusOr<v1::GetRunResponse> run = store.GetRun(kRunId);
    if (IsTransient(run.status())) continue;
    AGON_RETURN_IF_ERROR(run.status());
    const v1::RunState state = run->run().state();
    if (state == v1::RUN_STATE_FINISHED) return absl::OkStatus();
    if (state == v1::RUN_STATE_RUNNING) continue;
    return absl::AbortedError(
        absl::StrCat("the run has ", StateName(state), ": ", run->run().reason()));
  }
  AGON_RETURN_IF_ERROR(server.fault());
  return absl::DeadlineExceededError("the run did not finish after the faults were over");
}

}  // namespace

absl::StatusOr<Simulator> Simulator::Prepare() {
  Simulator simulator;
  for (const std::string_view text : kConfigs) {
    Scenario& scenario = simulator.scenarios_.emplace_back();
    AGON_ASSIGN_OR_RETURN(scenario.config, ReadConfig(text));
    AGON_ASSIGN_OR_RETURN(const Course course,
                          Annotate(Play(scenario, /*seed=*/0, /*with_faults=*/false),
                                   MethodName(scenario.config) + ", without faults"));
    scenario.duration = course.duration;
  }
  return simulator;
}

absl::StatusOr<Simulator::Course> Simulator::Run(uint64_t seed) {
  Scenario& scenario = scenarios_[seed % scenarios_.size()];
  return Annotate(Play(scenario, seed, /*with_faults=*/true), MethodName(scenario.config));
}

absl::StatusOr<Simulator::Course> Simulator::Play(Scenario& scenario, uint64_t seed,
                                                  bool with_faults) {
  const TempDir folder;
  Disk disk(folder / "runs", DeriveSeed(seed, "disk"));
  Machine machine(seed, disk);
  const auto up_to = [&](int most) {
    return with_faults ? 1 + static_cast<int>(machine.rng().Below(most)) : 1;
  };
  const Cluster::Size size{.coordinators = up_to(2), .workers = up_to(4), .learners = up_to(2)};
  const TaskHandlers worker_tasks = Replaying(WorkerTasks(), scenario, !with_faults, machine);
  const TaskHandlers learner_tasks = Replaying(LearnerTasks(), scenario, !with_faults, machine);
  Cluster cluster(machine, disk, size, worker_tasks, learner_tasks);

  const Host desk{"the user"};
  const Process user{desk};
  StoreClient store(cluster.network(), user, cluster.store());
  {
    // A run takes longer under faults, so most are met by them to their end.
    const absl::Duration faulty =
        with_faults ? scenario.duration * 3 * machine.rng().Uniform() : absl::Hours(1);
    std::optional<Thread> faults;
    if (with_faults)
      faults.emplace(std::bind_front(InjectFaults, std::ref(machine), std::ref(disk),
                                     std::ref(cluster), faulty));
    AGON_RETURN_IF_ERROR(Submit(store, scenario.config));
    AGON_RETURN_IF_ERROR(
        AwaitEnd(machine, cluster.store(), store, faulty + kTimeToRecover + 4 * scenario.duration));
  }
  Course course{MethodName(scenario.config), machine.now(),
                cluster.store().ledger().early_results()};

  // The store gets time to start again, and for its upkeep.
  AGON_RETURN_IF_ERROR(AwaitEnd(machine, cluster.store(), store, machine.now() + kTimeToRecover));
  SleepFor(absl::Seconds(1), {});
  AGON_RETURN_IF_ERROR(cluster.store().fault());
  AGON_ASSIGN_OR_RETURN(Outcome outcome, ReadOutcome(store, kRunId, disk.folder() / kRunId));
  if (with_faults) {
    AGON_RETURN_IF_ERROR(CheckSame(outcome, scenario.outcome));
  } else {
    scenario.outcome = std::move(outcome);
  }
  course.fingerprint = machine.rng().Next();
  return course;
}

TaskHandlers Simulator::Replaying(TaskHandlers real, Scenario& scenario, bool records,
                                  Scheduler& scheduler) {
  for (auto& [kind, handler] : real) {
    handler = [&, records,
               real_handler = handler](const TaskContext& context) -> absl::StatusOr<TaskOutput> {
      const absl::Duration work = scheduler.Between(absl::Milliseconds(20), absl::Seconds(2));
      if (!SleepFor(work, context.stop())) return absl::CancelledError("stopped");
      if (records) {
        v1::Task task;
        *task.mutable_id() = context.id();
        *task.mutable_spec() = context.spec();
        // Without the agent's cache, which would hide reads.
        AGON_ASSIGN_OR_RETURN(
            TaskOutput output,
            real_handler(TaskContext(task, context.store(), context.device(), context.stop())));
        scenario.tasks[context.id().digest()] = {static_cast<StoreClient&>(context.store()).reads(),
                                                 output};
        return output;
      }
      const auto recorded = scenario.tasks.find(context.id().digest());
      if (recorded == scenario.tasks.end()) return real_handler(context);
      const auto& [reads, output] = recorded->second;
      for (const std::string& artifact : reads.artifacts)
        AGON_RETURN_IF_ERROR(context.Download(artifact).status());
      for (const auto& [first, end] : reads.games) {
        AGON_RETURN_IF_ERROR(
            context.ReadGames(first, end, [](const v1::GameRecord&) { return absl::OkStatus(); }));
      }
      return output;
    };
  }
  return WithReportTask(std::move(real), AllMethods());
}

}  // namespace agon::simulation

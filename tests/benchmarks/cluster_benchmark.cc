#include <algorithm>
#include <iostream>
#include <thread>

#include "absl/strings/str_format.h"
#include "agon/v1/coordinator.grpc.pb.h"
#include "base/host.h"
#include "base/random.h"
#include "base/stop.h"
#include "methods/alphazero/games.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/methods.h"
#include "report/report_task.h"
#include "schedule/agent.h"
#include "spdlog/spdlog.h"
#include "store/remote_store.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/preset.h"
#include "tests/support/configs.h"

namespace agon {
namespace {

using Coordinator = Client<v1::CoordinatorService>;
using Stub = Coordinator::Stub;

constexpr absl::Duration kTaskTime = absl::Seconds(10);
// The workers start over one task's time, and measuring after another.
constexpr absl::Duration kWarmUp = absl::Seconds(20);
// A default coordinator asks for this.
constexpr absl::Duration kHeartbeatInterval = absl::Seconds(4);
constexpr size_t kModelBytes = 1 << 20;
constexpr int kSampleGames = 2000;
constexpr int kPeriods = 4;

// The times of calls, by name.
class Stopwatch {
 public:
  explicit Stopwatch(absl::Time begin) : begin_(begin) {}

  template <typename Call>
  auto Time(const std::string& name, const Call& call) {
    const absl::Time start = SteadyNow();
    auto result = call();
    const absl::Time end = SteadyNow();
    const MutexLock lock(mutex_);
    if (start >= begin_ && !absl::IsCancelled(result.status())) {
      milliseconds_[name].push_back(absl::ToDoubleMilliseconds(end - start));
      if (!result.ok()) ++failures_;
    }
    return result;
  }

  // From `start` until now, a worker has been playing.
  void NoteWork(absl::Time start) {
    const absl::Duration counted = SteadyNow() - std::max(start, begin_);
    const MutexLock lock(mutex_);
    work_ += std::max(counted, absl::ZeroDuration());
  }

  void Report(int workers, double seconds) {
    const MutexLock lock(mutex_);
    std::cout << absl::StrFormat("workers were busy %.1f%% of the time\n",
                                 100 * absl::ToDoubleSeconds(work_) / seconds / workers);
    std::cout << "call        a second   median      99%  slowest (ms)\n";
    for (auto& [name, times] : milliseconds_) {
      std::ranges::sort(times);
      std::cout << absl::StrFormat(
          "%-10s %9.1f %8.1f %8.1f %8.1f\n", name, static_cast<double>(times.size()) / seconds,
          times[times.size() / 2], times[times.size() * 99 / 100], times.back());
    }
    std::cout << failures_ << " calls failed\n";
  }

 private:
  const absl::Time begin_;
  Mutex mutex_;
  std::map<std::string, std::vector<double>> milliseconds_ ABSL_GUARDED_BY(mutex_);
  absl::Duration work_ ABSL_GUARDED_BY(mutex_);
  int failures_ ABSL_GUARDED_BY(mutex_) = 0;
};

// It makes a worker's calls, but sleeps and then commits games that were played earlier.
class SimulatedWorker {
 public:
  SimulatedWorker(const Peer& coordinator, const Peer& store,
                  const std::vector<v1::GameRecord>& games, Stopwatch& stopwatch,
                  const std::stop_token& stop)
      : coordinator_(coordinator, stop), store_(store, stop), games_(games), stopwatch_(stopwatch) {
    self_.set_id(UniqueId());
    self_.set_name(self_.id());
    self_.set_role(v1::ROLE_WORKER);
    self_.set_slots(1);
    self_.add_task_kinds(alphazero::kSelfPlay);
    self_.add_task_kinds(kReportTask);
    for (const std::string& rules : AllMethods().KnownRules()) self_.add_rules(rules);
  }

  void Run() {
    v1::AcquireTaskRequest acquire;
    *acquire.mutable_agent() = self_;
    while (!coordinator_.stop().stop_requested()) {
      const auto lease =
          stopwatch_.Time("lease", [&] { return coordinator_.Call(&Stub::AcquireTask, acquire); });
      if (!lease.ok() || !lease->has_task()) continue;
      v1::CommitResultRequest commit;
      if (lease->task().spec().kind() != kReportTask) commit = Play(lease->task());
      Finish(lease->task(), commit);
    }
  }

 private:
  v1::CommitResultRequest Play(const v1::Task& task) {
    const auto play = Unpack<v1::SelfPlayTask>(task.spec().payload()).value();
    if (std::exchange(model_, play.model()) != play.model()) {
      stopwatch_.Time("download", [&] { return store_.Download(task.id().run_id(), model_); })
          .IgnoreError();
    }
    const absl::Time start = SteadyNow();
    const absl::Time end = start + kTaskTime;
    v1::HeartbeatRequest heartbeat;
    *heartbeat.mutable_agent() = self_;
    *heartbeat.add_held() = task.id();
    while (SleepFor(std::min(end, next_heartbeat_) - SteadyNow(), coordinator_.stop()) &&
           next_heartbeat_ < end) {
      next_heartbeat_ = SteadyNow() + kHeartbeatInterval;
      stopwatch_.Time("heartbeat", [&] { return coordinator_.Call(&Stub::Heartbeat, heartbeat); })
          .IgnoreError();
    }

    stopwatch_.NoteWork(start);

    v1::CommitResultRequest commit;
    v1::SelfPlayResult result;
    for (int64_t id = play.first_game(); id < play.first_game() + play.games(); ++id) {
      v1::GameRecord& game = *commit.add_games() = games_[id % games_.size()];
      game.set_id(id);
      game.set_generation(play.generation());
      game.set_model(play.model());
      result.add_fingerprints(id);
    }
    commit.mutable_result()->set_payload(result.SerializeAsString());
    return commit;
  }

  void Finish(const v1::Task& task, v1::CommitResultRequest& commit) {
    *commit.mutable_task() = task.id();
    stopwatch_.Time("commit", [&] { return store_.CommitResult(commit); }).IgnoreError();
    v1::FinishTaskRequest finish;
    finish.set_agent_id(self_.id());
    *finish.mutable_task() = task.id();
    stopwatch_.Time("finish", [&] { return coordinator_.Call(&Stub::FinishTask, finish); })
        .IgnoreError();
  }

  const Coordinator coordinator_;
  RemoteStore store_;
  const std::vector<v1::GameRecord>& games_;
  Stopwatch& stopwatch_;
  v1::Agent self_;
  std::string model_;
  absl::Time next_heartbeat_ = SteadyNow();
};

// It publishes a new model, of random bytes, at once.
std::unique_ptr<Agent> SimulatedLearner(const Peer& coordinator, const Peer& store) {
  const auto publish = [](const TaskContext& context) {
    Rng rng(DeriveSeed(0, context.id().digest()));
    std::string bytes(kModelBytes, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(rng.Next()); });
    TaskOutput output;
    v1::PublishedModel model;
    model.set_artifact(output.AddArtifact(std::move(bytes)));
    output.payload = model.SerializeAsString();
    return output;
  };
  v1::Agent self;
  self.set_name("learner");
  self.set_role(v1::ROLE_LEARNER);
  self.set_slots(1);
  self.add_devices("cpu");
  for (const std::string& rules : AllMethods().KnownRules()) self.add_rules(rules);
  return std::make_unique<Agent>(
      self,
      WithReportTask({{alphazero::kInitialize, publish}, {alphazero::kTrain, publish}},
                     AllMethods()),
      LinksOverGrpc(coordinator, store));
}

double CpuSeconds(Program& program) {
  clockid_t clock = 0;
  timespec time{};
  ABSL_CHECK(clock_getcpuclockid(program.process().pid(), &clock) == 0 &&
             clock_gettime(clock, &time) == 0);
  return absl::ToDoubleSeconds(absl::DurationFromTimespec(time));
}

// Watches the daemons for `seconds`.
void ReportUse(const std::map<std::string, Program*>& daemons, int seconds) {
  std::map<std::string, std::vector<double>> memory;
  std::map<std::string, double> cpu;
  for (const auto& [name, daemon] : daemons) cpu[name] = CpuSeconds(*daemon);
  for (int second = 0; second < seconds; ++second) {
    SleepFor(absl::Seconds(1), {});
    for (const auto& [name, daemon] : daemons) memory[name].push_back(daemon->MemoryMb());
  }
  for (const auto& [name, daemon] : daemons) {
    std::cout << absl::StrFormat("%-12s %4.1f%% of a core; median MiB in each quarter:", name,
                                 100 * (CpuSeconds(*daemon) - cpu[name]) / seconds);
    const auto at = [&](int period) { return memory[name].begin() + period * seconds / kPeriods; };
    for (int period = 0; period < kPeriods; ++period) {
      std::cout << absl::StrFormat(" %.0f", Median({at(period), at(period + 1)}));
    }
    std::cout << '\n';
  }
}

}  // namespace

absl::Status BenchmarkCluster(const ClusterLoad& load) {
  AGON_ASSIGN_OR_RETURN(const v1::AlphaZeroConfig preset, LoadPreset("connect_four"));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, CalibratedModel(preset, 1, 16));
  v1::SelfPlayTask sample = FirstSelfPlayTask(preset);
  sample.set_games(kSampleGames);
  AGON_ASSIGN_OR_RETURN(const TaskOutput played, alphazero::PlaySelfPlay(sample, model, {}));

  RaiseOpenFileLimit();
  spdlog::set_level(spdlog::level::warn);
  const TempDir folder;
  const Credentials credentials{.token = UniqueId()};
  AGON_RETURN_IF_ERROR(ReplaceFile(folder / "token", credentials.token));
  const Words flags = {"--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--token-file",
                       folder / "token"};
  Program store(Words{"agon-replay-store", "--data-dir", folder / "runs", "--memory-mb=48"} +
                flags);
  const std::string store_address = store.Address();
  Program coordinator(Words{"agon-coordinator", "--store", store_address} + flags);
  const auto dial_coordinator = [&, address = coordinator.Address()] {
    return Peer("the coordinator", address, credentials);
  };
  const auto dial_store = [&] { return Peer("the store", store_address, credentials); };

  auto submit = ForRun<v1::SubmitRunRequest>("load");
  *submit.mutable_config() = ShippedConfig(
      "connect_four", {absl::StrCat("num_runs=", load.trials),
                       "alphazero={generations: 1e6, evaluation: {every: 1e6, opponent_games: 0}}",
                       absl::StrCat("alphazero.self_play={games: ", load.workers * load.games,
                                    ", games_per_task: ", load.games, "}")});
  AGON_RETURN_IF_ERROR(Coordinator(dial_coordinator()).Call(&Stub::SubmitRun, submit).status());
  const std::unique_ptr<Agent> learner = SimulatedLearner(dial_coordinator(), dial_store());

  const absl::Time begin = SteadyNow() + kWarmUp;
  Stopwatch stopwatch(begin);
  std::vector<std::jthread> workers;
  workers.reserve(load.workers);
  for (int i = 0; i < load.workers; ++i) {
    workers.emplace_back([&, i](const std::stop_token& stop) {
      SleepFor(kTaskTime * i / load.workers, stop);
      SimulatedWorker(dial_coordinator(), dial_store(), played.games, stopwatch, stop).Run();
    });
  }
  SleepFor(kWarmUp, {});
  ReportUse({{"coordinator", &coordinator}, {"store", &store}}, load.seconds);
  for (std::jthread& worker : workers) worker.request_stop();
  const double seconds = absl::ToDoubleSeconds(SteadyNow() - begin);
  workers.clear();
  stopwatch.Report(load.workers, seconds);
  return absl::OkStatus();
}

}  // namespace agon

#include <csignal>
#include <iostream>
#include <numeric>

#include "absl/strings/str_format.h"
#include "base/host.h"
#include "base/stop.h"
#include "methods/alphazero/games.h"
#include "methods/methods.h"
#include "schedule/run_admin.h"
#include "store/remote_store.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/preset.h"
#include "tests/support/programs.h"

namespace agon {
namespace {

constexpr const char* kRunId = "bench";
constexpr int kMemoryMb = 48;
// Each real game is stored many times, but too far apart for compression to notice.
constexpr int kSampleTasks = 4;

double Milliseconds(const std::function<void()>& work) {
  const absl::Time start = SteadyNow();
  work();
  return absl::ToDoubleMilliseconds(SteadyNow() - start);
}

double MedianMilliseconds(int times, const std::function<void()>& work) {
  std::vector<double> samples(times);
  for (double& sample : samples) sample = Milliseconds(work);
  return Median(samples);
}

// Plays the coordinator and a worker against a store daemon. Any error ends the program.
class Bench {
 public:
  explicit Bench(const v1::AlphaZeroConfig& preset) {
    StartDaemon();
    idle_mb_ = daemon_->MemoryMb();
    auto request = ForRun<v1::SubmitRunRequest>(kRunId);
    *request.mutable_config()->mutable_alphazero() = preset;
    ABSL_CHECK_OK(RunAdmin(*store_, AllMethods()).Submit(request));
    stage_.set_run_id(kRunId);
    stage_.set_run_uid(store_->GetRun(kRunId).value().run().uid());
    stage_.set_run_revision(1);
    stage_.mutable_trial()->add_open_tasks("task");
    stage_.mutable_trial()->set_revision(1);
    ABSL_CHECK_OK(store_->CommitStage(stage_));
  }

  int64_t games() const { return stage_.trial().games(); }
  int64_t stages() const { return stage_.trial().stage(); }

  // One result, and the commit that closes its stage, with a row of metrics of the usual size.
  // Every tenth also keeps a new checkpoint.
  void RunStage(const std::vector<v1::GameRecord>& records) {
    v1::CommitResultRequest result;
    v1::TaskId& task = *result.mutable_task();
    task.set_run_id(kRunId);
    task.set_run_uid(stage_.run_uid());
    task.set_stage(stages());
    task.set_digest("task");
    for (const v1::GameRecord& record : records) {
      v1::GameRecord& game = *result.add_games() = record;
      game.set_id(games() + result.games_size() - 1);
      game.set_generation(stages());
      game.set_model(Sha256::Of(absl::StrCat(stages())));
    }
    commit_ms_.push_back(Milliseconds([&] {
      ABSL_CHECK(store_->CommitResult(result).value().verdict() ==
                 v1::CommitResultResponse::VERDICT_ACCEPTED);
    }));

    v1::TrialRecord& trial = *stage_.mutable_trial();
    trial.set_revision(trial.revision() + 1);
    trial.set_stage(trial.stage() + 1);
    trial.set_games(trial.games() + std::ssize(records));
    stage_.clear_views();
    *stage_.add_views() = AppendView("metrics.jsonl", std::string(900, '0') + "\n");
    if (stages() % 10 == 0) {
      const std::string name = absl::StrCat("checkpoints/", stages());
      *stage_.add_views() = LinkView(name, store_->Upload(kRunId, name).value());
    }
    stage_ms_.push_back(Milliseconds([&] { ABSL_CHECK_OK(store_->CommitStage(stage_)); }));
    peak_mb_ = std::max(peak_mb_, daemon_->MemoryMb());
  }

  void ReportGames(double worker_rate) {
    const std::vector<double> recent(commit_ms_.end() - 200, commit_ms_.end());
    const double per_commit = static_cast<double>(games()) / static_cast<double>(stages());
    const double rate =
        1000 * per_commit * 200 / std::accumulate(recent.begin(), recent.end(), 0.0);
    Rng rng(1);
    const double by_generation = MedianMilliseconds(101, [&] {
      auto query = ForRun<v1::ListGamesRequest>(kRunId);
      query.set_generation(static_cast<int64_t>(rng.Below(stages())));
      ABSL_CHECK(!store_->ListGames(query).value().games().empty());
    });
    const double by_reason = MedianMilliseconds(101, [&] {
      auto query = ForRun<v1::ListGamesRequest>(kRunId);
      query.set_end_reason("board_full");
      query.set_first_id(static_cast<int64_t>(rng.Below(games() / 2)));
      query.set_page_size(100);
      ABSL_CHECK(store_->ListGames(query).value().games_size() == 100);
    });
    peak_mb_ = std::max(peak_mb_, daemon_->MemoryMb());
    std::cout << absl::StrFormat(
        "at %d games (%d MiB on disk)\n"
        "  commit of %.0f games         %6.2f ms; %.0f games/s, %.0f times a worker core\n"
        "  query of one generation     %6.2f ms\n"
        "  query of 100 by end reason  %6.2f ms\n"
        "  peak memory                 %6.0f MiB (%.0f when idle; budget %d)\n",
        games(), DiskUsage(data_.path()) >> 20, per_commit, Median(recent), rate,
        rate / worker_rate, by_generation, by_reason, peak_mb_, idle_mb_, kMemoryMb);
  }

  void ReportStages() {
    const double commit = Median({stage_ms_.end() - 200, stage_ms_.end()});
    const auto status = [&](const Words& place) {
      Words command = {"agon", "status", kRunId};
      command.insert(command.end(), place.begin(), place.end());
      return MedianMilliseconds(5, [&] { ABSL_CHECK_EQ(RunProgram(command).status, 0); });
    };
    daemon_->process().Signal(SIGKILL);
    daemon_->Wait();
    const double stopped = status({"--data-dir", data_.path()});
    StartDaemon();
    const double reopen = Milliseconds([&] { ABSL_CHECK_OK(store_->GetRun(kRunId)); });
    // Without a learner it changes nothing.
    const Program coordinator(
        {"agon-coordinator", "--listen=127.0.0.1:0", "--store", daemon_->Address()});
    const double live = status({"--coordinator", coordinator.Address()});
    std::cout << absl::StrFormat(
        "at %d stages\n"
        "  stage commit                %6.2f ms\n"
        "  reopening after SIGKILL     %6.0f ms\n"
        "  agon status, stopped run    %6.0f ms\n"
        "  agon status, live run       %6.0f ms\n",
        stages(), commit, reopen, stopped, live);
  }

 private:
  void StartDaemon() {
    daemon_ =
        std::make_unique<Program>(Words{"agon-replay-store", "--listen=127.0.0.1:0", "--data-dir",
                                        data_.path(), "--memory-mb", absl::StrCat(kMemoryMb)});
    store_ = std::make_unique<RemoteStore>(Peer("the store", daemon_->Address()));
  }

  TempDir data_;
  std::unique_ptr<Program> daemon_;
  std::unique_ptr<RemoteStore> store_;
  v1::CommitStageRequest stage_;
  std::vector<double> commit_ms_;
  std::vector<double> stage_ms_;
  double idle_mb_ = 0;
  double peak_mb_ = 0;
};

}  // namespace

absl::Status BenchmarkStore(int games, int stages) {
  AGON_ASSIGN_OR_RETURN(const v1::AlphaZeroConfig preset, LoadPreset("connect_four"));
  AGON_ASSIGN_OR_RETURN(const BoardModel model, CalibratedModel(preset, preset.network().blocks(),
                                                                preset.network().channels()));
  v1::SelfPlayTask task = FirstSelfPlayTask(preset);
  std::vector<std::vector<v1::GameRecord>> samples;
  const double start = ThreadCpuSeconds();
  for (int i = 0; i < kSampleTasks; ++i) {
    task.set_seed(i);
    AGON_ASSIGN_OR_RETURN(TaskOutput output, alphazero::PlaySelfPlay(task, model, {}));
    samples.push_back(std::move(output.games));
  }
  const double worker_rate = kSampleTasks * task.games() / (ThreadCpuSeconds() - start);
  std::cout << absl::StrFormat(
      "one worker core plays %.0f games/s in the preset's first generation\n", worker_rate);

  Bench bench(preset);
  for (const int target : {100'000, games}) {
    while (bench.games() < target) bench.RunStage(samples[bench.stages() % kSampleTasks]);
    bench.ReportGames(worker_rate);
    bench.ReportStages();
  }
  while (bench.stages() < stages) bench.RunStage({});
  bench.ReportStages();
  return absl::OkStatus();
}

}  // namespace agon

#include <cmath>
#include <deque>
#include <future>
#include <list>

#include "base/host.h"
#include "games/conformance.h"
#include "games/registry.h"
#include "learn/network_trainer.h"
#include "methods/alphazero/architecture.h"
#include "methods/alphazero/load_model.h"
#include "methods/alphazero/replay_window.h"
#include "methods/alphazero/search_options.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/alphazero/training_cost.h"
#include "methods/method_list.h"
#include "nn/cpu/calibration.h"
#include "nn/residual_network.h"
#include "nn/torch/device.h"
#include "schedule/plan.h"
#include "spdlog/spdlog.h"

namespace agon::alphazero {
namespace {

constexpr size_t kCalibrationPositions = 1024;
constexpr size_t kCachedWindows = 4;
constexpr double kSpareWindowsShare = 0.15;
// A policy loss of this many times a uniform policy's is divergence, finite or not.
constexpr double kDivergedLoss = 20;

absl::Status Diverged(std::string_view sign) {
  return absl::OutOfRangeError(absl::StrCat(
      "training diverged (", sign, "); resume with a lower alphazero.training.learning_rate"));
}

absl::Status CheckSound(const BoardModel& model, const NetworkTrainer::Losses& losses) {
  const double uniform_loss = std::log(model.game->info().num_actions + 1);
  if (!std::isfinite(losses.policy + losses.value) ||
      losses.policy > kDivergedLoss * uniform_loss) {
    return Diverged(absl::StrCat("the policy loss is ", losses.policy));
  }
  absl::Status finite = CheckFinite(model.weights);
  finite.Update(CheckFinite(model.optimizer));
  return finite.ok() ? finite : Diverged(finite.message());
}

// Hands on a model that has not diverged. It is calibrated for int8 on `positions`, unless there
// are none because its training goes on in another task.
absl::StatusOr<TaskOutput> Publish(BoardModel model, const Positions& positions,
                                   const NetworkTrainer::Losses& losses,
                                   v1::PublishedModel result) {
  AGON_RETURN_IF_ERROR(CheckSound(model, losses));
  if (positions.size() > 0) {
    const absl::StatusOr<QuantizationError> error = Calibrate(positions, model);
    if (!error.ok()) return Diverged(error.status().message());
    if (!error->acceptable()) {
      spdlog::warn("generation {} quantises badly, and will be served in fp32", model.generation);
    }
    result.set_int8_policy_kl(error->policy_kl);
    result.set_int8_value_error(error->value_error);
  }
  TaskOutput output;
  result.set_artifact(output.AddArtifact(SerializeBoardModel(model)));
  result.set_precision(PrecisionName(model.precision()));
  result.set_total_steps(model.steps);
  result.set_policy_loss(losses.policy);
  result.set_value_loss(losses.value);
  result.set_ownership_loss(losses.ownership);
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<TaskOutput> Initialize(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::InitializeTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(std::shared_ptr<const Game> game, LoadGame(task.game()));
  AGON_RETURN_IF_ERROR(CheckQuickly(*game));
  AGON_ASSIGN_OR_RETURN(Graph graph,
                        Annotate(NetworkFor(*game, task.network()), "alphazero.network.heads"));
  v1::TrainingConfig training;
  training.set_batch_size(task.batch_size());
  AGON_RETURN_IF_ERROR(CheckBatchFits(game->info(), graph, training, context.device() != "cpu"));
  BoardModel model = BoardModel::Untrained(std::move(game), std::move(graph), task.seed());
  model.search = OptionsOf(task.search());
  if (!task.initial_model().empty()) {
    AGON_ASSIGN_OR_RETURN(BoardModel given, LoadModel(context, task.initial_model()));
    if (task.network().has_heads() && HasCellHeads(given.graph) != HasCellHeads(model.graph)) {
      return absl::InvalidArgumentError(
          "the initial model has other heads than alphazero.network.heads");
    }
    model.graph = std::move(given.graph);
    model.weights = std::move(given.weights);
  }
  v1::PublishedModel result;
  if (!task.imported_games().empty()) {
    ReplayWindow imported;
    AGON_RETURN_IF_ERROR(imported.Import(context, *model.game, task.imported_games()));
    result.set_imported_positions(static_cast<int64_t>(imported.positions()));
  }
  const Positions positions = RandomPositions(*model.game, kCalibrationPositions, task.seed());
  return Publish(std::move(model), positions, {}, result);
}

// The mean cross-entropy of a uniform policy, whatever the targets.
double UniformLoss(const Positions& positions) {
  const size_t actions = positions.policies.size() / positions.size();
  double sum = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    const auto policy = std::span(positions.policies).subspan(i * actions, actions);
    sum += std::log(std::ssize(policy) - std::ranges::count(policy, Positions::kIllegal));
  }
  return sum / static_cast<double>(positions.size());
}

NetworkTrainer::Arithmetic ArithmeticFor(const v1::TrainingConfig& config,
                                         const std::string& device) {
  if (config.precision() == "auto") return NetworkTrainer::FastestArithmetic(device);
  const bool bf16 = config.precision() == "bf16";
  return bf16 ? NetworkTrainer::Arithmetic::kBf16 : NetworkTrainer::Arithmetic::kFp32;
}

// Makes batches 0, 1, 2 and so on, a few steps before they are needed, on other threads.
class BatchPrefetcher {
 public:
  BatchPrefetcher(std::function<Positions(int64_t)> make, int64_t batches, size_t threads)
      : make_(std::move(make)), batches_(batches), threads_(threads) {}

  Positions Next() {
    while (ahead_.size() <= threads_ && begun_ < batches_) {
      ahead_.push_back(std::async(std::launch::async, make_, begun_++));
    }
    Positions batch = ahead_.front().get();
    ahead_.pop_front();
    return batch;
  }

 private:
  std::function<Positions(int64_t)> make_;
  int64_t batches_;
  size_t threads_;
  int64_t begun_ = 0;
  std::deque<std::future<Positions>> ahead_;
};

// Keeps the windows of the trials that it trained last. A learner runs one task at a time.
class Training {
 public:
  absl::StatusOr<TaskOutput> operator()(const TaskContext& context) {
    AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::TrainTask>(context.spec().payload()));
    AGON_ASSIGN_OR_RETURN(BoardModel model, LoadModel(context, task.model()));
    const v1::TrainingConfig& config = task.training();
    const GameInfo& info = model.game->info();
    const bool on_gpu = context.device() != "cpu";
    AGON_RETURN_IF_ERROR(CheckBatchFits(info, model.graph, config, on_gpu));
    const int64_t end_step =
        std::min(task.end_step(),
                 task.first_step() + MostStepsPerTask(model.graph, config.batch_size(), on_gpu));

    ReplayWindow& window = WindowOf(context.id());
    AGON_RETURN_IF_ERROR(task.imported_games().empty()
                             ? window.MoveTo(context, *model.game, task)
                             : window.Import(context, *model.game, task.imported_games()));
    const auto sample = [&](size_t count, std::string_view purpose, int64_t counter) {
      Rng rng(DeriveSeed(task.seed(), purpose, counter));
      return window.Sample(info, count, config, rng);
    };
    SetTrainingThreads(context.spec().threads());
    NetworkTrainer trainer(model, context.device(), ArithmeticFor(config, context.device()),
                           config.optimizer() == "muon" ? NetworkTrainer::Optimizer::kMuon
                                                        : NetworkTrainer::Optimizer::kAdamW);
    BatchPrefetcher batches(
        [&](int64_t index) { return sample(config.batch_size(), "batch", model.steps + index); },
        end_step - task.first_step(), context.spec().threads());
    for (int64_t step = task.first_step(); step < end_step; ++step) {
      if (context.stop().stop_requested()) return absl::CancelledError("stopped");
      const double progress = static_cast<double>(step) / static_cast<double>(task.steps());
      trainer.Step(batches.Next(), {.learning_rate = std::lerp(task.first_learning_rate(),
                                                               task.end_learning_rate(), progress),
                                    .weight_decay = config.weight_decay(),
                                    .value_weight = config.value_weight(),
                                    .ownership_weight = config.ownership_weight()});
    }
    trainer.SaveTo(model);
    model.history = {task.trial_seed(), task.total_steps(), task.extra_steps()};
    model.search = OptionsOf(task.search());
    v1::PublishedModel result;
    if (end_step < task.end_step()) result.set_early_end_step(end_step);
    if (end_step < task.steps()) return Publish(std::move(model), {}, trainer.MeanLosses(), result);
    model.generation = task.generation();
    const Positions positions = sample(kCalibrationPositions, "calibration", task.generation());
    result.set_uniform_loss(UniformLoss(positions));
    return Publish(std::move(model), positions, trainer.MeanLosses(), result);
  }

 private:
  struct Cached {
    std::tuple<std::string, std::string, int> trial;
    ReplayWindow window;
  };

  ReplayWindow& WindowOf(const v1::TaskId& id) {
    const std::tuple trial(id.run_id(), id.run_uid(), id.trial());
    if (const auto found = std::ranges::find(windows_, trial, &Cached::trial);
        found != windows_.end()) {
      windows_.splice(windows_.begin(), windows_, found);
    } else {
      windows_.push_front({trial});
      if (windows_.size() > kCachedWindows) windows_.pop_back();
    }
    // The other trials' windows only save time, so they may take only a little of the memory.
    double spare_bytes = 0;
    for (auto other = std::next(windows_.begin()); other != windows_.end(); ++other) {
      spare_bytes += other->window.bytes();
      if (spare_bytes <= kSpareWindowsShare * static_cast<double>(UsableMemory())) continue;
      windows_.erase(other, windows_.end());
      break;
    }
    return windows_.front().window;
  }

  std::list<Cached> windows_;  // The last used is first.
};

}  // namespace

void AddLearnerTasks(TaskHandlers& handlers) {
  handlers[kInitialize] = Initialize;
  handlers[kTrain] = Training();
}

}  // namespace agon::alphazero

#include "methods/temporal/training.h"

#include <cmath>
#include <map>

#include "base/random.h"
#include "games/worlds/conformance.h"
#include "methods/temporal/agent_trainers.h"
#include "methods/temporal/exact_trainer.h"
#include "nn/torch/device.h"
#include "schedule/plan.h"

namespace agon::temporal {
namespace {

// By agent.
using Trainers = std::map<int, std::unique_ptr<AgentTrainer>>;

absl::Status Diverged(const v1::TemporalConfig& config, std::string_view sign) {
  return absl::OutOfRangeError(absl::StrCat("training diverged (", sign,
                                            "); resume with a lower temporal.", config.trainer(),
                                            ".learning_rate"));
}

void AddLosses(const Losses& losses, v1::TemporalTrainResult::Agent& sums) {
  sums.set_policy_loss(sums.policy_loss() + losses.policy);
  sums.set_value_loss(sums.value_loss() + losses.value);
  sums.set_entropy(sums.entropy() + losses.entropy);
}

absl::Status UpdateAgents(const v1::TemporalTrainTask& task, const Trainers& trainers,
                          const Rollouts& rollouts, Moment moment,
                          v1::TemporalTrainResult& result) {
  bool learned = false;
  for (const auto& [agent, trainer] : trainers) {
    const std::optional<Losses> losses = trainer->Update(
        rollouts, moment, DeriveSeed(task.seed(), "update", moment.update * kMaxAgents + agent));
    if (!losses) continue;
    if (!std::isfinite(losses->policy + losses->value)) {
      return Diverged(task.config(), absl::StrCat("agent ", agent, "'s loss is not finite"));
    }
    AddLosses(*losses, *result.mutable_agents(agent));
    learned = true;
  }
  result.set_learning_updates(result.learning_updates() + static_cast<int>(learned));
  return absl::OkStatus();
}

absl::Status TakeUpdates(const v1::TemporalTrainTask& task, const TemporalGame& game,
                         const std::string& device, const std::stop_token& stop, Profile& profile,
                         Rollouts& rollouts, v1::TemporalTrainResult& result) {
  const v1::TemporalConfig& config = task.config();
  const bool replays = profile.shape.trainer == Trainer::kIql;
  Strategies strategies = StrategiesOf(task.uniform_opponents() ? nullptr : &profile);
  Trainers trainers;
  for (int i = 0; i < game.agents(); ++i) {
    result.add_agents();
    if (task.has_deviator() && task.deviator() != i) continue;
    trainers[i] = MakeAgentTrainer(config, game, i, profile.agents[i], device);
    strategies[i] = StrategiesOf(&profile)[i];
  }
  for (Moment moment{task.from().updates(), task.total_updates()};
       moment.update < task.end_update(); ++moment.update) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    for (const auto& [agent, trainer] : trainers) {
      if (replays) strategies[agent].epsilon = static_cast<float>(Epsilon(config.iql(), moment));
    }
    rollouts.Collect(strategies, config.rollout_steps(), result);
    if (replays) rollouts.Keep(config.iql().replay_steps() / config.num_envs());
    AGON_RETURN_IF_ERROR(UpdateAgents(task, trainers, rollouts, moment, result));
    if (!replays) rollouts.Keep(0);
  }
  return absl::OkStatus();
}

// The rollouts only give the metrics.
absl::Status TakeExactUpdates(const v1::TemporalTrainTask& task, ExactTrainer& trainer,
                              const std::stop_token& stop, const Profile& profile,
                              Rollouts& rollouts, v1::TemporalTrainResult& result) {
  for (size_t i = 0; i < profile.agents.size(); ++i) result.add_agents();
  for (Moment moment{task.from().updates(), task.total_updates()};
       moment.update < task.end_update(); ++moment.update) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    rollouts.Collect(StrategiesOf(&profile), task.config().rollout_steps(), result);
    rollouts.Keep(0);
    const std::vector<Losses> losses =
        trainer.Update(moment, DeriveSeed(task.seed(), "update", moment.update));
    for (int i = 0; i < result.agents_size(); ++i) {
      if (!std::isfinite(losses[i].policy)) return Diverged(task.config(), "a loss is not finite");
      AddLosses(losses[i], *result.mutable_agents(i));
    }
    result.set_learning_updates(result.learning_updates() + 1);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TaskOutput> Train(const v1::TemporalTrainTask& task, const Setup& setup,
                                 std::optional<Profile> model, const std::string& carry,
                                 const std::string& device, const std::stop_token& stop) {
  const v1::TemporalConfig& config = task.config();
  Profile profile = model ? *std::move(model)
                          : Profile::Untrained(setup.name, setup.game, setup.shape, task.seed());
  if (task.from().updates() == 0) profile.Restart();
  Rollouts rollouts(setup.game, task.has_deviator() ? setup.scored : setup.paid, config.num_envs(),
                    task.seed());
  AGON_ASSIGN_OR_RETURN(const auto carry_before, Unpack<v1::TemporalCarry>(carry));
  if (!carry.empty()) AGON_RETURN_IF_ERROR(rollouts.RestoreCarry(carry_before));

  v1::TemporalTrainResult result;
  std::unique_ptr<ExactTrainer> exact;
  if (UsesExactValues(config) && !task.has_deviator()) {
    AGON_ASSIGN_OR_RETURN(exact,
                          ExactTrainer::Create(config, setup, carry_before, profile, device, stop));
  }
  AGON_RETURN_IF_ERROR(
      exact ? TakeExactUpdates(task, *exact, stop, profile, rollouts, result)
            : TakeUpdates(task, setup.game, device, stop, profile, rollouts, result));
  v1::TemporalCarry carry_after = rollouts.Carry();
  if (exact) exact->Save(carry_after);
  profile.updates = task.end_update();
  profile.history = {task.trial_seed(), task.end_update() * TrainingBudget(config).steps_per_update,
                     task.extra_steps()};
  std::string checkpoint = SerializeProfile(profile, setup.game);
  if (const absl::Status sound = setup.Parse(checkpoint).status(); !sound.ok()) {
    return Diverged(config, sound.message());
  }
  TaskOutput output;
  v1::TemporalChain& chain = *result.mutable_chain();
  chain.set_model(output.AddArtifact(std::move(checkpoint)));
  chain.set_carry(output.AddArtifact(carry_after.SerializeAsString()));
  chain.set_updates(task.end_update());
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<TaskOutput> HandleTraining(const TaskContext& context) {
  AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::TemporalTrainTask>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const Setup setup, MakeSetup(task.config()));
  if (task.from().updates() == 0) AGON_RETURN_IF_ERROR(CheckQuickly(setup.game.world()));
  AGON_ASSIGN_OR_RETURN(std::optional<Profile> model, setup.Load(context, task.from().model()));
  std::string carry;
  if (!task.from().carry().empty()) {
    AGON_ASSIGN_OR_RETURN(carry, context.Download(task.from().carry()));
  }
  SetTrainingThreads(std::max(1, context.spec().threads()));
  return Train(task, setup, std::move(model), carry, context.device(), context.stop());
}

}  // namespace agon::temporal

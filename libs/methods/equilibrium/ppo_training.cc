// Self-play PPO with an entropy bonus and KL penalties, which is magnetic mirror descent (Sokota
// and others, 2023). The magnet is a moving average of the weights.

#include <cmath>

#include "base/random.h"
#include "games/chance.h"
#include "learn/ppo.h"
#include "learn/torch_trainer.h"
#include "methods/equilibrium/training.h"
#include "play/network_policy.h"

namespace agon::equilibrium {
namespace {

constexpr float kValueWeight = 0.5F;
constexpr AdamOptions kAdam = {.epsilon = 1e-5, .max_gradient_norm = 0.5, .clip_apart = true};

// The games of one update.
class SelfPlay {
 public:
  SelfPlay(const Game& game, const PlayerNetworks& players)
      : game_(game), encoder_(game.info()), trajectories_(game.info().players) {
    for (const SmallNetwork& network : players.learners) policies_.emplace_back(Strategy{&network});
    for (const SmallNetwork& network : players.magnets) magnets_.emplace_back(Strategy{&network});
    for (std::deque<Trajectory>& own : trajectories_) own.emplace_back();
  }

  void Play(int moves, Rng& rng) {
    const std::unique_ptr<State> start = game_.NewState();
    const std::unique_ptr<State> state = start->Clone();
    for (int played = 0; played < moves; played += std::max(1, state->moves_played())) {
      state->CopyFrom(*start);
      while (!state->outcome()) {
        state->Play(ChanceMoves(*state) ? DrawChanceAction(*state, rng) : Choose(*state, rng));
      }
      Pay(state->Returns());
    }
  }

  // A single one, with the player's choices in all the games. Forced moves are left out.
  std::deque<Trajectory>& trajectories(Player player) { return trajectories_[player]; }
  double MeanReturn(Player player) const { return return_sums_[player] / games_; }

 private:
  Action Choose(const State& state, Rng& rng) {
    state.LegalActions(legal_);
    if (legal_.size() == 1) return legal_[0];
    const Observation observation = encoder_.Encode(state);
    const std::span<const float> probabilities =
        policies_[state.mover()].Probabilities(observation, legal_);
    const size_t chosen = rng.Weighted(probabilities);
    Trajectory& trajectory = trajectories_[state.mover()].front();
    trajectory.observations.Append(observation);
    trajectory.masks.Append(legal_, game_.info().num_actions);
    trajectory.steps.push_back({.action = legal_[chosen], .probability = probabilities[chosen]});
    NoteMagnet(magnets_[state.mover()].Probabilities(observation, legal_),
               trajectory.magnet_log_probabilities);
    return legal_[chosen];
  }

  void NoteMagnet(std::span<const float> of_legal, std::vector<float>& logs) const {
    const size_t first = logs.size();
    logs.resize(first + game_.info().num_actions);
    for (size_t i = 0; i < legal_.size(); ++i) {
      logs[first + legal_[i]] = std::log(of_legal[i] + std::numeric_limits<float>::min());
    }
  }

  // Rewards are returns on a scale from -1 to 1.
  void Pay(const PerPlayer<double>& returns) {
    const Payoffs range = PayoffsOf(game_.info());
    ++games_;
    for (size_t player = 0; player < trajectories_.size(); ++player) {
      return_sums_[player] += returns[player];
      std::vector<PpoStep>& steps = trajectories_[player].front().steps;
      if (steps.empty() || steps.back().last) continue;
      steps.back().last = true;
      steps.back().reward =
          static_cast<float>(2 * (returns[player] - range.min) / (range.max - range.min) - 1);
    }
  }

  const Game& game_;
  SparseEncoder encoder_;
  std::vector<NetworkPolicy> policies_;
  std::vector<NetworkPolicy> magnets_;
  std::vector<std::deque<Trajectory>> trajectories_;
  std::vector<Action> legal_;
  PerPlayer<double> return_sums_{};
  int games_ = 0;
};

// `progress` runs from 0 to 1 over the run.
PpoOptions OptionsAt(const v1::RegularizedPpoConfig& config, double progress) {
  const double entropy =
      std::lerp(config.entropy_weight(), config.final_entropy_weight(), progress);
  PpoOptions options{.gamma = 1,
                     .gae_lambda = static_cast<float>(config.gae_lambda()),
                     .epochs = config.epochs(),
                     .minibatches = config.minibatches(),
                     .weights = {.clip = static_cast<float>(config.clip()),
                                 .value = kValueWeight,
                                 .entropy = static_cast<float>(entropy),
                                 .value_loss = ValueLoss::kSquared,
                                 .kl = static_cast<float>(config.kl_weight()),
                                 .magnet = static_cast<float>(config.magnet_weight()),
                                 .barrier = static_cast<float>(entropy)},
                     .adam = kAdam};
  options.adam.learning_rate = config.learning_rate() * (1 - progress);
  return options;
}

absl::StatusOr<PlayerNetworks> StartingNetworks(const TaskContext& context,
                                                const v1::EquilibriumTrainTask& task,
                                                const GameInfo& info) {
  if (task.from().model().empty()) {
    return PlayerNetworks::Untrained(info, task.config().ppo().hidden_units(), task.seed());
  }
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(task.from().model()));
  AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseModel(bytes));
  AGON_ASSIGN_OR_RETURN(PlayerNetworks players, ReadPlayerNetworks(checkpoint, info));
  if (task.from().updates() == 0) std::ranges::fill(players.optimizers, AdamState());
  return players;
}

void MoveMagnet(const SmallNetwork& learner, float rate, SmallNetwork& magnet) {
  for (size_t i = 0; i < magnet.weights.size(); ++i) {
    magnet.weights[i] += rate * (learner.weights[i] - magnet.weights[i]);
  }
}

absl::Status PpoDiverged() {
  return absl::OutOfRangeError(
      "training diverged; resume with a lower equilibrium.ppo.learning_rate");
}

}  // namespace

absl::StatusOr<TaskOutput> TrainWithPpo(const TaskContext& context,
                                        const v1::EquilibriumTrainTask& task, const Game& game) {
  const v1::RegularizedPpoConfig& config = task.config().ppo();
  AGON_ASSIGN_OR_RETURN(PlayerNetworks players, StartingNetworks(context, task, game.info()));
  v1::EquilibriumTrainResult result;
  std::vector<Ppo> learners;
  for (Player player = 0; player < game.info().players; ++player) {
    SmallNetwork& network = players.learners[player];
    learners.emplace_back(MakeSmallTrainer(network, players.optimizers[player], context.device()),
                          *network.layout);
    result.add_players();
  }

  const double share = 1 / static_cast<double>(task.end_update() - task.from().updates());
  for (int64_t update = task.from().updates(); update < task.end_update(); ++update) {
    if (context.stop().stop_requested()) return absl::CancelledError("stopped");
    Rng rng(DeriveSeed(task.seed(), "update", update));
    SelfPlay games(game, players);
    games.Play(config.steps_per_update(), rng);
    const double progress = static_cast<double>(update) / static_cast<double>(task.total_updates());
    const PpoOptions options = OptionsAt(config, progress);
    for (Player player = 0; player < game.info().players; ++player) {
      v1::EquilibriumTrainResult::Player& means = *result.mutable_players(player);
      means.set_mean_return(means.mean_return() + share * games.MeanReturn(player));
      if (games.trajectories(player).front().steps.empty()) continue;
      const Losses losses = learners[player].Update(games.trajectories(player), options, rng);
      if (!std::isfinite(losses.policy + losses.value)) return PpoDiverged();
      MoveMagnet(players.learners[player],
                 static_cast<float>(config.magnet_rate() * (1 - progress)),
                 players.magnets[player]);
      means.set_value_loss(means.value_loss() + share * losses.value);
      means.set_entropy(means.entropy() + share * losses.entropy);
    }
  }

  std::string model = SerializeModel(game.info(), players, HistoryAfter(task));
  if (!ParseModel(model).ok()) return PpoDiverged();
  TaskOutput output;
  result.mutable_chain()->set_model(output.AddArtifact(std::move(model)));
  result.mutable_chain()->set_updates(task.end_update());
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace agon::equilibrium

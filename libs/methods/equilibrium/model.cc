#include "methods/equilibrium/model.h"

#include <algorithm>
#include <numbers>

#include "base/random.h"
#include "nn/small/storage.h"
#include "play/game_episode.h"
#include "play/network_policy.h"
#include "play/table_model.h"

namespace agon::equilibrium {
namespace {

constexpr CheckpointKind kModelKind = {"agon.equilibrium", "equilibrium checkpoint"};
constexpr int kMostHiddenUnits = 1024;
// A policy should start nearly uniform.
constexpr double kLogitGain = 0.01;

std::string PlayerName(Player player) { return absl::StrCat("player_", player); }
std::string LearnerName(Player player) { return absl::StrCat("learner_", player); }

std::shared_ptr<const SmallLayout> LayoutFor(const GameInfo& info, int hidden_units) {
  Graph graph({.channels = info.encoding_size()}, MatrixOrder::kInputsFirst);
  const auto add_tower = [&](const std::string& prefix, int outputs, double output_gain) {
    const LayerOptions relu = {.activation = Activation::kRelu,
                               .initial_gain = std::numbers::sqrt2};
    const LayerId first = graph.Dense(prefix + "input", kInputLayer, hidden_units, relu);
    const LayerId second = graph.Dense(prefix + "hidden", first, hidden_units, relu);
    return graph.Dense(prefix + "output", second, outputs, {.initial_gain = output_gain});
  };
  graph.Output(kPolicyOutput, add_tower("policy.", info.num_actions, kLogitGain));
  graph.Output(kValueOutput, add_tower("critic.", 1, 1));
  return SmallLayout::Of(std::move(graph));
}

absl::Status CheckSameGame(const Checkpoint& checkpoint, const GameInfo& info) {
  if (checkpoint.game != info.spec) {
    return absl::InvalidArgumentError(
        absl::StrCat("it plays ", Quote(checkpoint.game), ", not ", Quote(info.spec)));
  }
  return Require(checkpoint.rules_version == info.rules_version,
                 absl::StrCat("made with version ", checkpoint.rules_version,
                              " of the rules, but this build has version ", info.rules_version));
}

absl::StatusOr<PolicyTable> ReadTable(const Checkpoint& checkpoint, const TabularGame& game) {
  PolicyTable table;
  for (Player player = 0; player < game.players(); ++player) {
    const auto found = checkpoint.tables.find(PlayerName(player));
    if (found == checkpoint.tables.end() ||
        std::ssize(found->second.values) != game.SlotStarts(player).back() ||
        std::ranges::min(found->second.values) < 0) {
      return absl::InvalidArgumentError("its table does not fit its game");
    }
    const std::vector<float>& stored = found->second.values;
    NormalizeEach(game.SlotStarts(player), table.emplace_back(stored.begin(), stored.end()));
  }
  return table;
}

class NetworkModel final : public TrainedModel {
 public:
  NetworkModel(std::shared_ptr<const Game> game, std::vector<SmallNetwork> networks)
      : environment_(EnvironmentOf(std::move(game))), networks_(std::move(networks)) {}

  const Environment& environment() const override { return *environment_; }

  std::unique_ptr<Contestant> Enter(int /*simulations*/) const override {
    return ContestantOf(
        [this](int seat) { return std::make_unique<NetworkPolicy>(Strategy{&networks_[seat]}); });
  }

  absl::StatusOr<PolicyTable> ToTable(const TabularGame& game,
                                      const std::stop_token& stop) const override {
    SparseEncoder encoder(environment_->game()->info());
    std::vector<NetworkPolicy> policies;
    policies.reserve(networks_.size());
    for (const SmallNetwork& network : networks_) policies.emplace_back(Strategy{&network});
    const auto weigh = [&](const Decision& decision, std::span<double> weights) {
      const Observation input = encoder.Encode(*decision.position);
      std::ranges::copy(policies[decision.player].Probabilities(input, decision.legal),
                        weights.begin());
    };
    return Tabulate(game, weigh, stop);
  }

 private:
  std::unique_ptr<Environment> environment_;
  std::vector<SmallNetwork> networks_;
};

}  // namespace

PlayerNetworks PlayerNetworks::Untrained(const GameInfo& info, int hidden_units, uint64_t seed) {
  PlayerNetworks players{.hidden_units = hidden_units,
                         .optimizers = std::vector<AdamState>(info.players)};
  for (Player player = 0; player < info.players; ++player) {
    players.learners.push_back(
        SmallNetwork::Untrained(LayoutFor(info, hidden_units), DeriveSeed(seed, "policy", player)));
  }
  players.magnets = players.learners;
  return players;
}

Observation SparseEncoder::Encode(const State& state) {
  state.Encode(encoding_);
  features_.clear();
  for (int i = 0; i < std::ssize(encoding_); ++i) {
    if (encoding_[i] != 0) features_.push_back({i, static_cast<float>(encoding_[i])});
  }
  return {.features = features_};
}

std::string SerializeModel(const GameInfo& info, const PolicyTable& table,
                           const TrainingHistory& history) {
  Checkpoint checkpoint{.game = info.spec, .rules_version = info.rules_version, .history = history};
  for (Player player = 0; player < info.players; ++player) {
    const std::vector<double>& slots = table[player];
    checkpoint.tables[PlayerName(player)] = {{std::ssize(slots)}, {slots.begin(), slots.end()}};
  }
  return SerializeCheckpoint(std::move(checkpoint), kModelKind);
}

std::string SerializeModel(const GameInfo& info, const PlayerNetworks& players,
                           const TrainingHistory& history) {
  Checkpoint checkpoint{.game = info.spec, .rules_version = info.rules_version, .history = history};
  checkpoint.details["hidden_units"] = absl::StrCat(players.hidden_units);
  for (Player player = 0; player < info.players; ++player) {
    AddNetwork(PlayerName(player), players.magnets[player], checkpoint);
    AddNetwork(LearnerName(player), players.learners[player], checkpoint);
    AddAdamState(LearnerName(player), players.optimizers[player], checkpoint);
  }
  return SerializeCheckpoint(std::move(checkpoint), kModelKind);
}

absl::StatusOr<Checkpoint> ParseModel(std::string_view bytes) {
  return ParseCheckpoint(bytes, kModelKind);
}

absl::StatusOr<PlayerNetworks> ReadPlayerNetworks(const Checkpoint& checkpoint,
                                                  const GameInfo& info) {
  AGON_RETURN_IF_ERROR(CheckSameGame(checkpoint, info));
  PlayerNetworks players;
  AGON_RETURN_IF_ERROR(
      ReadInteger(checkpoint.details, "hidden_units", 1, kMostHiddenUnits, players.hidden_units));
  const std::shared_ptr<const SmallLayout> layout = LayoutFor(info, players.hidden_units);
  for (Player player = 0; player < info.players; ++player) {
    AGON_ASSIGN_OR_RETURN(players.learners.emplace_back(),
                          ReadNetwork(checkpoint, LearnerName(player), layout));
    AGON_ASSIGN_OR_RETURN(players.magnets.emplace_back(),
                          ReadNetwork(checkpoint, PlayerName(player), layout));
    AGON_ASSIGN_OR_RETURN(players.optimizers.emplace_back(),
                          ReadAdamState(checkpoint, LearnerName(player), *layout));
  }
  return players;
}

absl::StatusOr<std::shared_ptr<const TrainedModel>> ReadTrainedModel(
    std::string_view bytes, std::shared_ptr<const Game> game) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseModel(bytes));
  if (checkpoint.tables.empty()) {
    AGON_ASSIGN_OR_RETURN(PlayerNetworks players, ReadPlayerNetworks(checkpoint, game->info()));
    return std::make_shared<NetworkModel>(std::move(game), std::move(players.magnets));
  }
  AGON_RETURN_IF_ERROR(CheckSameGame(checkpoint, game->info()));
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<TabularGame> listed,
                        EnumerateGame(std::move(game), /*max_states=*/INT32_MAX));
  AGON_ASSIGN_OR_RETURN(PolicyTable table, ReadTable(checkpoint, *listed));
  return AsTrainedModel(std::move(listed), std::move(table));
}

}  // namespace agon::equilibrium

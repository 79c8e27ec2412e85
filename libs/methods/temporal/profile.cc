#include "methods/temporal/profile.h"

#include <algorithm>
#include <numbers>

#include "base/random.h"
#include "nn/small/storage.h"

namespace agon::temporal {
namespace {

constexpr int kMostHiddenUnits = 1024;
// A policy should start nearly uniform.
constexpr double kLogitGain = 0.01;

std::string AgentName(int agent) { return absl::StrCat("agent_", agent); }

std::string AgentKey(int agent, std::string_view key) {
  return absl::StrCat(AgentName(agent), ".", key);
}

// A tanh layer, then another or a GRU, then a linear one.
LayerId AddTower(const std::string& prefix, const ProfileShape& shape, int outputs,
                 double output_gain, Graph& graph) {
  const LayerOptions tanh = {.activation = Activation::kTanh, .initial_gain = std::numbers::sqrt2};
  const LayerId first = graph.Dense(prefix + "input", kInputLayer, shape.hidden_units, tanh);
  const LayerId second = shape.recurrent
                             ? graph.Gru(prefix + "gru", first, shape.hidden_units)
                             : graph.Dense(prefix + "hidden", first, shape.hidden_units, tanh);
  return graph.Dense(prefix + "output", second, outputs, {.initial_gain = output_gain});
}

// An agent's own network, and then IQL's target.
std::vector<Graph> AgentGraphs(const ProfileShape& shape, int inputs, int actions) {
  const Graph blank({.channels = inputs}, MatrixOrder::kInputsFirst);
  Graph own = blank;
  if (shape.trainer == Trainer::kIppo) {
    own.Output(kPolicyOutput, AddTower("policy.", shape, actions, kLogitGain, own));
    own.Output(kValueOutput, AddTower("critic.", shape, 1, 1, own));
    return {own};
  }
  Graph target = blank;
  own.Output(kActionValuesOutput, AddTower("policy.", shape, actions, 1, own));
  target.Output(kActionValuesOutput, AddTower("", shape, actions, 1, target));
  return {own, target};
}

absl::Status CheckGame(const Checkpoint& checkpoint, std::string_view name,
                       const TemporalGame& game) {
  if (checkpoint.game != name) {
    return absl::InvalidArgumentError(
        absl::StrCat("it plays ", Quote(checkpoint.game), ", not ", Quote(name)));
  }
  const int version = checkpoint.rules_version;
  if (version != game.world().info().rules_version) {
    return absl::FailedPreconditionError(absl::StrCat("made with version ", version,
                                                      " of the rules, but this build has version ",
                                                      game.world().info().rules_version));
  }
  for (int i = 0; i < game.agents(); ++i) {
    const Objective& objective = game.objectives()[i];
    if (TextOf(checkpoint.details, AgentKey(i, "monitor")) == objective.monitor.Hash()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("agent ", i, " was trained with the monitor of ",
                     Quote(TextOf(checkpoint.details, AgentKey(i, "objective"))), ", not that of ",
                     Quote(objective.formula)));
  }
  return absl::OkStatus();
}

absl::StatusOr<ProfileShape> ReadShape(const Metadata& metadata) {
  const std::string trainer = TextOf(metadata, "trainer");
  if (trainer != "ippo" && trainer != "iql") {
    return absl::InvalidArgumentError("bad metadata: trainer is " + Quote(trainer));
  }
  ProfileShape shape{.trainer = trainer == "iql" ? Trainer::kIql : Trainer::kIppo};
  int recurrent = 0;
  AGON_RETURN_IF_ERROR(
      ReadInteger(metadata, "hidden_units", 1, kMostHiddenUnits, shape.hidden_units));
  AGON_RETURN_IF_ERROR(ReadInteger(metadata, "recurrent", 0, trainer == "iql" ? 1 : 0, recurrent));
  shape.recurrent = recurrent == 1;
  return shape;
}

// Format 1 gave an agent's inputs and actions only through its tensors.
absl::StatusOr<Graphs> ProfileGraphsOfFormat1(const TensorFile& file) {
  AGON_ASSIGN_OR_RETURN(const ProfileShape shape, ReadShape(file.metadata));
  Graphs graphs;
  for (int i = 0; i < kMaxAgents; ++i) {
    const auto first = file.tensors.find(AgentKey(i, "policy.input.weight"));
    const auto last = file.tensors.find(AgentKey(i, "policy.output.bias"));
    if (first == file.tensors.end() || last == file.tensors.end()) break;
    const auto inputs = static_cast<int>(first->second.values.size() / shape.hidden_units);
    const std::vector<Graph> own =
        AgentGraphs(shape, inputs, static_cast<int>(last->second.values.size()));
    graphs[AgentName(i)] = own.front();
    if (own.size() > 1) graphs[AgentKey(i, "target")] = own.back();
  }
  return graphs;
}

constexpr CheckpointKind kProfileKind = {"agon.temporal_profile", "temporal-game checkpoint",
                                         ProfileGraphsOfFormat1};

absl::StatusOr<AgentModel> ReadAgent(const Checkpoint& checkpoint, const TemporalGame& game,
                                     const ProfileShape& shape, int agent) {
  const std::vector<Graph> graphs =
      AgentGraphs(shape, game.ObservationSize(agent), game.actions(agent));
  AgentModel model;
  AGON_ASSIGN_OR_RETURN(model.network,
                        ReadNetwork(checkpoint, AgentName(agent), SmallLayout::Of(graphs.front())));
  AGON_ASSIGN_OR_RETURN(model.adam,
                        ReadAdamState(checkpoint, AgentName(agent), *model.network.layout));
  if (graphs.size() > 1) {
    AGON_ASSIGN_OR_RETURN(model.target, ReadNetwork(checkpoint, AgentKey(agent, "target"),
                                                    SmallLayout::Of(graphs.back())));
  }
  return model;
}

}  // namespace

Profile Profile::Untrained(std::string name, const TemporalGame& game, const ProfileShape& shape,
                           uint64_t seed) {
  Profile profile{.game = std::move(name), .shape = shape};
  for (int i = 0; i < game.agents(); ++i) {
    const std::vector<Graph> graphs = AgentGraphs(shape, game.ObservationSize(i), game.actions(i));
    AgentModel& model = profile.agents.emplace_back();
    model.network =
        SmallNetwork::Untrained(SmallLayout::Of(graphs.front()), DeriveSeed(seed, "policy", i));
    if (graphs.size() > 1) model.target = {SmallLayout::Of(graphs.back()), model.network.weights};
  }
  return profile;
}

void Profile::Restart() {
  for (AgentModel& model : agents) {
    model.adam = {};
    if (model.target) model.target->weights = model.network.weights;
  }
  updates = 0;
  history = {};
}

std::string SerializeProfile(const Profile& profile, const TemporalGame& game) {
  Checkpoint checkpoint{.game = profile.game,
                        .rules_version = game.world().info().rules_version,
                        .history = profile.history};
  checkpoint.details = {{"horizon", absl::StrCat(game.horizon())},
                        {"trainer", profile.shape.trainer == Trainer::kIql ? "iql" : "ippo"},
                        {"hidden_units", absl::StrCat(profile.shape.hidden_units)},
                        {"recurrent", profile.shape.recurrent ? "1" : "0"},
                        {"updates", absl::StrCat(profile.updates)}};
  for (int i = 0; i < game.agents(); ++i) {
    const AgentModel& model = profile.agents[i];
    checkpoint.details[AgentKey(i, "objective")] = game.objectives()[i].ToString();
    checkpoint.details[AgentKey(i, "monitor")] = game.objectives()[i].monitor.Hash();
    AddNetwork(AgentName(i), model.network, checkpoint);
    AddAdamState(AgentName(i), model.adam, checkpoint);
    if (model.target) AddNetwork(AgentKey(i, "target"), *model.target, checkpoint);
  }
  return SerializeCheckpoint(std::move(checkpoint), kProfileKind);
}

absl::StatusOr<Profile> ParseProfile(std::string_view bytes, std::string_view name,
                                     const TemporalGame& game) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseCheckpoint(bytes, kProfileKind));
  AGON_RETURN_IF_ERROR(CheckGame(checkpoint, name, game));
  Profile profile{.game = std::string(name), .history = checkpoint.history};
  AGON_ASSIGN_OR_RETURN(profile.shape, ReadShape(checkpoint.details));
  AGON_RETURN_IF_ERROR(ReadInteger(checkpoint.details, "updates", 0, INT64_MAX, profile.updates));
  for (int i = 0; i < game.agents(); ++i) {
    AGON_ASSIGN_OR_RETURN(profile.agents.emplace_back(),
                          ReadAgent(checkpoint, game, profile.shape, i));
  }
  return profile;
}

}  // namespace agon::temporal

#include "nn/profile.h"

#include <algorithm>

#include "base/random.h"

namespace agon {
namespace {

constexpr ModelFormat kFormat = {"agon.temporal_profile", 1, "temporal-game checkpoint"};
constexpr double kLogitGain = 0.01;

std::string AgentKey(int agent, std::string_view key) {
  return absl::StrCat("agent_", agent, ".", key);
}

// With networks that have their shapes, but no weights yet.
AgentModel Outline(const TemporalGame& game, const ProfileShape& shape, int agent) {
  AgentModel model;
  model.policy.shape = model.helper.shape = {game.ObservationSize(agent), shape.hidden_units,
                                             game.actions(agent), shape.recurrent};
  if (shape.trainer == Trainer::kIppo) model.helper.shape.outputs = 1;
  return model;
}

// Calls `visit(name, shape, values, offset)` for each of an agent's tensors, in the order in which
// they lie in `values`.
template <typename Model, typename Visit>
void ForEachTensor(Model& model, Trainer trainer, int agent, const Visit& visit) {
  const bool has_critic = trainer == Trainer::kIppo;
  for (const auto& [role, network] : {std::pair("policy", &model.policy),
                                      std::pair(has_critic ? "critic" : "target", &model.helper)}) {
    for (const SmallShape::Layer& layer : network->shape.layers()) {
      const std::string name = AgentKey(agent, absl::StrCat(role, ".", layer.name));
      visit(name + ".weight", {layer.inputs, layer.outputs}, network->weights, layer.offset);
      visit(name + ".bias", {layer.outputs}, network->weights, layer.biases());
    }
  }
  if (model.optimizer_steps == 0) return;
  const int64_t trained =
      std::ssize(model.policy.weights) + (has_critic ? std::ssize(model.helper.weights) : 0);
  visit("optimizer." + AgentKey(agent, "exp_avg"), {trained}, model.first_moments, 0);
  visit("optimizer." + AgentKey(agent, "exp_avg_sq"), {trained}, model.second_moments, 0);
}

absl::Status CheckGame(TensorFile& file, std::string_view name, const TemporalGame& game) {
  if (file.metadata["game"] != name) {
    return absl::InvalidArgumentError(
        absl::StrCat("it plays ", Quote(file.metadata["game"]), ", not ", Quote(name)));
  }
  int version = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(file, "rules_version", 1, INT32_MAX, version));
  if (version != game.world().info().rules_version) {
    return absl::FailedPreconditionError(absl::StrCat("made with version ", version,
                                                      " of the rules, but this build has version ",
                                                      game.world().info().rules_version));
  }
  for (int i = 0; i < game.agents(); ++i) {
    const Objective& objective = game.objectives()[i];
    if (file.metadata[AgentKey(i, "monitor")] == objective.monitor.Hash()) continue;
    return absl::InvalidArgumentError(absl::StrCat("agent ", i, " was trained with the monitor of ",
                                                   Quote(file.metadata[AgentKey(i, "objective")]),
                                                   ", not that of ", Quote(objective.formula)));
  }
  return absl::OkStatus();
}

absl::StatusOr<ProfileShape> ReadShape(TensorFile& file) {
  const std::string& trainer = file.metadata["trainer"];
  if (trainer != "ippo" && trainer != "iql") {
    return absl::InvalidArgumentError("bad metadata: trainer is " + Quote(trainer));
  }
  ProfileShape shape{.trainer = trainer == "iql" ? Trainer::kIql : Trainer::kIppo};
  int recurrent = 0;
  AGON_RETURN_IF_ERROR(ReadInteger(file, "hidden_units", 1, kMaxHiddenUnits, shape.hidden_units));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "recurrent", 0, trainer == "iql" ? 1 : 0, recurrent));
  shape.recurrent = recurrent == 1;
  return shape;
}

}  // namespace

Profile Profile::Untrained(std::string name, const TemporalGame& game, const ProfileShape& shape,
                           uint64_t seed) {
  Profile profile{.game = std::move(name), .shape = shape};
  const bool logits = shape.trainer == Trainer::kIppo;
  for (int i = 0; i < game.agents(); ++i) {
    AgentModel& model = profile.agents.emplace_back(Outline(game, shape, i));
    model.policy = SmallNetwork::Untrained(model.policy.shape, logits ? kLogitGain : 1,
                                           DeriveSeed(seed, "policy", i));
    model.helper =
        logits ? SmallNetwork::Untrained(model.helper.shape, 1, DeriveSeed(seed, "critic", i))
               : model.policy;
  }
  return profile;
}

void Profile::Restart() {
  for (AgentModel& model : agents) {
    model = {model.policy, shape.trainer == Trainer::kIql ? model.policy : model.helper};
  }
  updates = 0;
  history = {};
}

std::string SerializeProfile(const Profile& profile, const TemporalGame& game) {
  TensorFile file;
  file.metadata = {{"game", profile.game},
                   {"rules_version", absl::StrCat(game.world().info().rules_version)},
                   {"horizon", absl::StrCat(game.horizon())},
                   {"trainer", profile.shape.trainer == Trainer::kIql ? "iql" : "ippo"},
                   {"hidden_units", absl::StrCat(profile.shape.hidden_units)},
                   {"recurrent", profile.shape.recurrent ? "1" : "0"},
                   {"updates", absl::StrCat(profile.updates)}};
  profile.history.WriteTo(file);
  const auto write = [&](const std::string& name, std::vector<int64_t> shape,
                         const std::vector<float>& values, int64_t offset) {
    Tensor& tensor = file.tensors[name] = Tensor::Filled(std::move(shape), 0);
    std::copy_n(values.begin() + offset, tensor.values.size(), tensor.values.begin());
  };
  for (int i = 0; i < game.agents(); ++i) {
    file.metadata[AgentKey(i, "objective")] = game.objectives()[i].ToString();
    file.metadata[AgentKey(i, "monitor")] = game.objectives()[i].monitor.Hash();
    file.metadata[AgentKey(i, "optimizer_steps")] = absl::StrCat(profile.agents[i].optimizer_steps);
    ForEachTensor(profile.agents[i], profile.shape.trainer, i, write);
  }
  return SealModelFile(std::move(file), kFormat);
}

absl::StatusOr<Profile> ParseProfile(std::string_view bytes, std::string_view name,
                                     const TemporalGame& game) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, OpenModelFile(bytes, kFormat));
  AGON_RETURN_IF_ERROR(CheckGame(file, name, game));
  Profile profile{.game = std::string(name)};
  AGON_ASSIGN_OR_RETURN(profile.shape, ReadShape(file));
  AGON_ASSIGN_OR_RETURN(profile.history, TrainingHistory::Read(file));
  AGON_RETURN_IF_ERROR(ReadInteger(file, "updates", 0, INT64_MAX, profile.updates));

  absl::Status status;
  const auto read = [&](const std::string& key, const std::vector<int64_t>& shape,
                        std::vector<float>& values, int64_t /*offset*/) {
    const auto found = file.tensors.extract(key);
    if (found && found.mapped().shape == shape) {
      values.insert(values.end(), found.mapped().values.begin(), found.mapped().values.end());
    } else {
      status.Update(absl::InvalidArgumentError("tensor " + key + " is missing or misshapen"));
    }
  };
  for (int i = 0; i < game.agents(); ++i) {
    AgentModel& model = profile.agents.emplace_back(Outline(game, profile.shape, i));
    AGON_RETURN_IF_ERROR(
        ReadInteger(file, AgentKey(i, "optimizer_steps"), 0, INT64_MAX, model.optimizer_steps));
    ForEachTensor(model, profile.shape.trainer, i, read);
  }
  AGON_RETURN_IF_ERROR(status);
  if (file.tensors.empty()) return profile;
  return absl::InvalidArgumentError("it has tensors that its networks do not use");
}

}  // namespace agon

#include "methods/coevolution/brain_file.h"

#include <algorithm>

#include "games/predator_prey/arena.h"
#include "nn/small/storage.h"

namespace agon::coevolution {
namespace {

constexpr int64_t kMostEpisodes = int64_t{1} << 60;

std::string KeyOf(Side side, std::string_view name) {
  return absl::StrCat(NameOf(side), ".", name);
}

// "prey", and then "prey_1" and so on for the rest of a mixture.
std::string NetworkName(Side side, size_t member = 0) {
  return member == 0 ? std::string(NameOf(side)) : absl::StrCat(NameOf(side), "_", member);
}

absl::StatusOr<BrainShape> ReadBrainShape(const Metadata& metadata, const Role& role) {
  const std::string kind = TextOf(metadata, KeyOf(role.side, "brain"));
  if (role.Allows(kind)) return BrainShape::Of(role, kind);
  return absl::InvalidArgumentError("unknown brain " + Quote(kind));
}

absl::StatusOr<Graphs> BrainGraphsOfFormat1(const TensorFile& file) {
  Graphs graphs;
  for (const Side side : kSides) {
    if (!file.metadata.contains(KeyOf(side, "brain"))) continue;
    AGON_ASSIGN_OR_RETURN(const BrainShape shape,
                          ReadBrainShape(file.metadata, Role::InArena(side)));
    graphs.emplace(NameOf(side), shape.layout->graph());
  }
  return graphs;
}

constexpr CheckpointKind kBrainsKind = {kBrainFormat, "predator/prey checkpoint",
                                        BrainGraphsOfFormat1};

// Outside the predator/prey world, it is as the side's network says. Whoever has the game compares.
absl::StatusOr<Role> ReadRole(const Checkpoint& checkpoint, Side side) {
  if (checkpoint.game == kPredatorPreyGame) {
    if (checkpoint.rules_version == predator_prey::kRulesVersion) return Role::InArena(side);
    return absl::FailedPreconditionError(absl::StrCat("made for version ", checkpoint.rules_version,
                                                      " of the rules, but this build has ",
                                                      predator_prey::kRulesVersion));
  }
  const auto found = checkpoint.networks.find(NetworkName(side));
  if (found == checkpoint.networks.end() || found->second.graph.outputs().empty()) {
    return absl::InvalidArgumentError(absl::StrCat("its ", NameOf(side), " has no network"));
  }
  const Graph& graph = found->second.graph;
  return Role{.game = checkpoint.game,
              .rules_version = checkpoint.rules_version,
              .side = side,
              .inputs = graph.input_shape().channels,
              .actions = static_cast<int>(graph.outputs()[0].count)};
}

absl::StatusOr<LearnedState> ReadSide(const Checkpoint& checkpoint, Side side) {
  AGON_ASSIGN_OR_RETURN(const Role role, ReadRole(checkpoint, side));
  AGON_ASSIGN_OR_RETURN(const BrainShape shape, ReadBrainShape(checkpoint.details, role));
  const std::string name = NetworkName(side);
  AGON_ASSIGN_OR_RETURN(SmallNetwork network, ReadNetwork(checkpoint, name, shape.layout));
  LearnedState state{{std::move(network), shape}};
  AGON_ASSIGN_OR_RETURN(state.adam, ReadAdamState(checkpoint, name, *shape.layout));
  AGON_RETURN_IF_ERROR(
      ReadInteger(checkpoint.details, KeyOf(side, "episodes"), 0, kMostEpisodes, state.episodes));
  return state;
}

absl::StatusOr<Mixture> ReadMixture(const Checkpoint& checkpoint, const BrainShape& shape) {
  const Side side = shape.role.side;
  const auto weights = checkpoint.tables.find(KeyOf(side, "mixture"));
  if (weights == checkpoint.tables.end()) return Mixture();
  Mixture mixture{.weights = weights->second.values};
  if (mixture.weights.empty() || std::ranges::min(mixture.weights) <= 0) {
    return absl::InvalidArgumentError("a mixture's weights must be above 0");
  }
  for (size_t member = 0; member < mixture.weights.size(); ++member) {
    AGON_ASSIGN_OR_RETURN(SmallNetwork network,
                          ReadNetwork(checkpoint, NetworkName(side, member), shape.layout));
    mixture.brains.push_back({std::move(network), shape});
  }
  return mixture;
}

absl::StatusOr<BrainFile> ParseHolding(std::string_view bytes, Side side) {
  AGON_ASSIGN_OR_RETURN(BrainFile file, BrainFile::Parse(bytes));
  if (file.sides[side]) return file;
  return absl::InvalidArgumentError(absl::StrCat("it holds no ", NameOf(side)));
}

}  // namespace

// NOLINTBEGIN(bugprone-unchecked-optional-access): these are asked only of sides that it holds.

void BrainFile::Set(Mixture mixture) {
  const Side side = mixture.brains[0].shape.role.side;
  sides[side] = {mixture.brains[0]};
  mixtures[side] = mixture.brains.size() > 1 ? std::move(mixture) : Mixture();
}

Mixture BrainFile::PolicyOf(Side side) const {
  return mixtures[side].brains.empty() ? Mixture::Of(sides[side]->brain) : mixtures[side];
}

const Role& BrainFile::role() const {
  return sides[sides[kPrey] ? kPrey : kPredator]->brain.shape.role;
}

std::string BrainFile::Serialize() const {
  Checkpoint checkpoint{
      .game = role().game, .rules_version = role().rules_version, .history = history};
  for (const Side side : kSides) {
    const std::optional<LearnedState>& state = sides[side];
    if (!state) continue;
    AddNetwork(NetworkName(side), state->brain, checkpoint);
    AddAdamState(NetworkName(side), state->adam, checkpoint);
    checkpoint.details[KeyOf(side, "brain")] = state->brain.shape.kind;
    checkpoint.details[KeyOf(side, "episodes")] = absl::StrCat(state->episodes);

    const auto& [brains, weights] = mixtures[side];
    if (brains.empty()) continue;
    checkpoint.tables[KeyOf(side, "mixture")] = {{std::ssize(weights)}, weights};
    for (size_t member = 1; member < brains.size(); ++member) {
      AddNetwork(NetworkName(side, member), brains[member], checkpoint);
    }
  }
  return SerializeCheckpoint(std::move(checkpoint), kBrainsKind);
}

absl::StatusOr<BrainFile> BrainFile::Parse(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseCheckpoint(bytes, kBrainsKind));
  BrainFile file{.history = checkpoint.history};
  for (const Side side : kSides) {
    if (!checkpoint.details.contains(KeyOf(side, "brain"))) continue;
    AGON_ASSIGN_OR_RETURN(file.sides[side], ReadSide(checkpoint, side));
    AGON_ASSIGN_OR_RETURN(file.mixtures[side],
                          ReadMixture(checkpoint, file.sides[side]->brain.shape));
  }
  if (!file.sides[kPrey] && !file.sides[kPredator]) {
    return absl::InvalidArgumentError("it holds neither side");
  }
  return file;
}

absl::StatusOr<LearnedState> ParseBrain(std::string_view bytes, Side side) {
  AGON_ASSIGN_OR_RETURN(BrainFile file, ParseHolding(bytes, side));
  return *std::move(file.sides[side]);
}

// NOLINTEND(bugprone-unchecked-optional-access)

absl::StatusOr<Mixture> ParseMixture(std::string_view bytes, Side side) {
  AGON_ASSIGN_OR_RETURN(const BrainFile file, ParseHolding(bytes, side));
  return file.PolicyOf(side);
}

std::string SerializeBrain(LearnedState state) {
  BrainFile file;
  const Side side = state.brain.shape.role.side;
  file.sides[side] = std::move(state);
  return file.Serialize();
}

std::string SerializeMixture(Mixture mixture) {
  BrainFile file;
  file.Set(std::move(mixture));
  return file.Serialize();
}

}  // namespace agon::coevolution

#include "methods/coevolution/brain_file.h"

#include "games/predator_prey/arena.h"
#include "nn/small/storage.h"

namespace agon::coevolution {
namespace {

constexpr int64_t kMostEpisodes = int64_t{1} << 60;

std::string KeyOf(Side side, std::string_view name) {
  return absl::StrCat(NameOf(side), ".", name);
}

// Null if the file does not hold the side.
absl::StatusOr<const BrainShape*> ReadBrainShape(const Metadata& metadata, Side side) {
  const auto kind = metadata.find(KeyOf(side, "brain"));
  if (kind == metadata.end()) return nullptr;
  const BrainShape& shape = BrainShape::Of(side, kind->second == "recurrent");
  if (kind->second == shape.kind()) return &shape;
  return absl::InvalidArgumentError("unknown brain " + Quote(kind->second));
}

absl::StatusOr<Graphs> BrainGraphsOfFormat1(const TensorFile& file) {
  Graphs graphs;
  for (const Side side : kSides) {
    AGON_ASSIGN_OR_RETURN(const BrainShape* shape, ReadBrainShape(file.metadata, side));
    if (shape != nullptr) graphs.emplace(NameOf(side), shape->layout->graph());
  }
  return graphs;
}

constexpr CheckpointKind kBrainsKind = {"agon.predator_prey", "predator/prey checkpoint",
                                        BrainGraphsOfFormat1};

absl::StatusOr<LearnedState> ReadSide(const Checkpoint& checkpoint, const BrainShape& shape) {
  const std::string name(NameOf(shape.side));
  AGON_ASSIGN_OR_RETURN(SmallNetwork network, ReadNetwork(checkpoint, name, shape.layout));
  LearnedState state{{std::move(network), &shape}};
  AGON_ASSIGN_OR_RETURN(state.adam, ReadAdamState(checkpoint, name, *shape.layout));
  AGON_RETURN_IF_ERROR(ReadInteger(checkpoint.details, KeyOf(shape.side, "episodes"), 0,
                                   kMostEpisodes, state.episodes));
  return state;
}

}  // namespace

std::string BrainFile::Serialize() const {
  Checkpoint checkpoint{.game = std::string(kPredatorPreyGame),
                        .rules_version = predator_prey::kRulesVersion,
                        .history = history};
  for (const std::optional<LearnedState>& state : sides) {
    if (!state) continue;
    const BrainShape& shape = *state->brain.shape;
    const std::string name(NameOf(shape.side));
    AddNetwork(name, state->brain, checkpoint);
    AddAdamState(name, state->adam, checkpoint);
    checkpoint.details[KeyOf(shape.side, "brain")] = shape.kind();
    checkpoint.details[KeyOf(shape.side, "episodes")] = absl::StrCat(state->episodes);
  }
  return SerializeCheckpoint(std::move(checkpoint), kBrainsKind);
}

absl::StatusOr<BrainFile> BrainFile::Parse(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseCheckpoint(bytes, kBrainsKind));
  if (checkpoint.rules_version != predator_prey::kRulesVersion) {
    return absl::FailedPreconditionError(absl::StrCat("made for version ", checkpoint.rules_version,
                                                      " of the rules, but this build has ",
                                                      predator_prey::kRulesVersion));
  }
  BrainFile file{.history = checkpoint.history};
  for (const Side side : kSides) {
    AGON_ASSIGN_OR_RETURN(const BrainShape* shape, ReadBrainShape(checkpoint.details, side));
    if (shape == nullptr) continue;
    AGON_ASSIGN_OR_RETURN(file.sides[side], ReadSide(checkpoint, *shape));
  }
  if (!file.sides[kPrey] && !file.sides[kPredator]) {
    return absl::InvalidArgumentError("it holds neither side");
  }
  return file;
}

std::string SerializeBrain(LearnedState state) {
  BrainFile file;
  const Side side = state.brain.shape->side;
  file.sides[side] = std::move(state);
  return file.Serialize();
}

absl::StatusOr<LearnedState> ParseBrain(std::string_view bytes, Side side) {
  AGON_ASSIGN_OR_RETURN(BrainFile file, BrainFile::Parse(bytes));
  if (std::optional<LearnedState>& state = file.sides[side]) return *std::move(state);
  return absl::InvalidArgumentError(absl::StrCat("it holds no ", NameOf(side)));
}

}  // namespace agon::coevolution

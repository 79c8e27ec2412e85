#include "nn/brain_file.h"

#include <algorithm>

#include "games/predator_prey/arena.h"

namespace agon {
namespace {

constexpr ModelFormat kFormat = {"agon.predator_prey", 1, "predator/prey checkpoint"};
constexpr int64_t kMostCount = int64_t{1} << 60;

// Calls `visit` with the name, shape and values of each of a state's tensors.
template <typename State, typename Visit>
void ForEachTensor(State& state, const Visit& visit) {
  const BrainShape& shape = *state.brain.shape;
  const std::span weights(state.brain.weights);
  for (const BrainShape::Layer& layer : shape.layers) {
    const std::string name = absl::StrCat(NameOf(shape.side), ".", layer.name);
    visit(name + ".weight",
          layer.name == "norm" ? std::vector<int64_t>{layer.outputs}
                               : std::vector<int64_t>{layer.inputs, layer.outputs},
          weights.subspan(layer.offset, layer.inputs * layer.outputs));
    visit(name + ".bias", {layer.outputs}, weights.subspan(layer.biases(), layer.outputs));
  }
  if (state.optimizer_steps == 0) return;
  const std::string name = absl::StrCat("optimizer.", NameOf(shape.side));
  visit(name + ".exp_avg", {shape.size()}, std::span(state.first_moments));
  visit(name + ".exp_avg_sq", {shape.size()}, std::span(state.second_moments));
}

std::string KeyOf(Side side, std::string_view name) {
  return absl::StrCat(NameOf(side), ".", name);
}

// Removes the side's tensors from the file.
absl::StatusOr<LearnedState> TakeSide(TensorFile& file, Side side) {
  const std::string& kind = file.metadata[KeyOf(side, "brain")];
  const BrainShape& shape = BrainShape::Of(side, kind == "recurrent");
  if (kind != shape.kind()) return absl::InvalidArgumentError("unknown brain " + Quote(kind));
  LearnedState state{Brain::Zeros(shape)};
  AGON_RETURN_IF_ERROR(ReadInteger(file, KeyOf(side, "episodes"), 0, kMostCount, state.episodes));
  AGON_RETURN_IF_ERROR(
      ReadInteger(file, KeyOf(side, "optimizer_steps"), 0, kMostCount, state.optimizer_steps));
  if (state.optimizer_steps > 0) state.first_moments = state.second_moments = Floats(shape.size());
  absl::Status status;
  ForEachTensor(state, [&](const std::string& name, const std::vector<int64_t>& sizes,
                           std::span<float> values) {
    const auto entry = file.tensors.extract(name);
    if (!entry.empty() && entry.mapped().shape == sizes) {
      std::ranges::copy(entry.mapped().values, values.begin());
    } else {
      status.Update(absl::InvalidArgumentError(absl::StrCat(
          "tensor ", Quote(name), entry.empty() ? " is missing" : " has the wrong shape")));
    }
  });
  AGON_RETURN_IF_ERROR(status);
  if (std::ranges::any_of(state.second_moments, [](float square) { return square < 0; })) {
    return absl::InvalidArgumentError("the optimiser holds a negative square");
  }
  return state;
}

}  // namespace

std::string BrainFile::Serialize() const {
  TensorFile file;
  file.metadata["game"] = kPredatorPreyGame;
  file.metadata["rules_version"] = absl::StrCat(predator_prey::kRulesVersion);
  history.WriteTo(file);
  for (const std::optional<LearnedState>& state : sides) {
    if (!state) continue;
    const BrainShape& shape = *state->brain.shape;
    file.metadata[KeyOf(shape.side, "brain")] = shape.kind();
    file.metadata[KeyOf(shape.side, "episodes")] = absl::StrCat(state->episodes);
    file.metadata[KeyOf(shape.side, "optimizer_steps")] = absl::StrCat(state->optimizer_steps);
    ForEachTensor(*state, [&](const std::string& name, const std::vector<int64_t>& sizes,
                              std::span<const float> values) {
      file.tensors[name] = {sizes, {values.begin(), values.end()}};
    });
  }
  return SealModelFile(std::move(file), kFormat);
}

absl::StatusOr<BrainFile> BrainFile::Parse(std::string_view bytes) {
  AGON_ASSIGN_OR_RETURN(TensorFile file, OpenModelFile(bytes, kFormat));
  const std::string& version = file.metadata["rules_version"];
  if (version != absl::StrCat(predator_prey::kRulesVersion)) {
    return absl::FailedPreconditionError(absl::StrCat("made for version ", Quote(version),
                                                      " of the rules, but this build has ",
                                                      predator_prey::kRulesVersion));
  }
  BrainFile result;
  AGON_ASSIGN_OR_RETURN(result.history, TrainingHistory::Read(file));
  for (const Side side : kSides) {
    if (!file.metadata.contains(KeyOf(side, "brain"))) continue;
    AGON_ASSIGN_OR_RETURN(result.sides[side], TakeSide(file, side));
  }
  if (!file.tensors.empty()) {
    return absl::InvalidArgumentError("unknown tensor " + Quote(file.tensors.begin()->first));
  }
  if (!result.sides[kPrey] && !result.sides[kPredator]) {
    return absl::InvalidArgumentError("it holds neither side");
  }
  return result;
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

}  // namespace agon

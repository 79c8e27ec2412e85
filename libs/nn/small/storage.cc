#include "nn/small/storage.h"

#include <algorithm>

#include "nn/graph_text.h"
#include "nn/parameters.h"

namespace agon {
namespace {

constexpr const char* kFirstMoments = "exp_avg";
constexpr const char* kSecondMoments = "exp_avg_sq";
constexpr int64_t kMostSteps = int64_t{1} << 60;

std::string StepsKey(const std::string& network) { return network + ".optimizer_steps"; }

// In the order of the flat weights.
std::vector<Parameter> FlatParameters(const SmallLayout& layout) {
  std::vector<Parameter> parameters;
  for (const LayerId id : layout.weight_order()) {
    std::ranges::move(ParametersOf(layout.graph()[id], MatrixOrder::kInputsFirst),
                      std::back_inserter(parameters));
  }
  return parameters;
}

Tensor AsTensor(std::span<const float> values, std::vector<int64_t> shape) {
  return {std::move(shape), {values.begin(), values.end()}};
}

}  // namespace

void AddNetwork(const std::string& name, const SmallNetwork& network, Checkpoint& checkpoint) {
  Network& stored = checkpoint.networks[name];
  stored.graph = network.layout->graph();
  std::span<const float> rest = network.weights;
  for (const Parameter& parameter : FlatParameters(*network.layout)) {
    stored.weights[parameter.name] = AsTensor(rest.first(parameter.size()), parameter.shape);
    rest = rest.subspan(parameter.size());
  }
}

void AddAdamState(const std::string& name, const AdamState& adam, Checkpoint& checkpoint) {
  checkpoint.details[StepsKey(name)] = absl::StrCat(adam.steps);
  if (adam.steps == 0) return;
  TensorMap& tensors = checkpoint.networks.at(name).optimizer;
  tensors[kFirstMoments] = AsTensor(adam.first_moments, {std::ssize(adam.first_moments)});
  tensors[kSecondMoments] = AsTensor(adam.second_moments, {std::ssize(adam.second_moments)});
}

absl::StatusOr<SmallNetwork> ReadNetwork(const Checkpoint& checkpoint, const std::string& name,
                                         std::shared_ptr<const SmallLayout> layout) {
  const auto found = checkpoint.networks.find(name);
  if (found == checkpoint.networks.end() ||
      GraphToText(found->second.graph) != GraphToText(layout->graph())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its network ", Quote(name), " is missing, or has other layers than it should"));
  }
  Floats weights;
  weights.reserve(layout->size());
  for (const Parameter& parameter : FlatParameters(*layout)) {
    const std::vector<float>& values = found->second.weights.at(parameter.name).values;
    weights.insert(weights.end(), values.begin(), values.end());
  }
  return SmallNetwork{std::move(layout), std::move(weights)};
}

absl::StatusOr<AdamState> ReadAdamState(const Checkpoint& checkpoint, const std::string& name,
                                        const SmallLayout& layout) {
  AdamState adam;
  AGON_RETURN_IF_ERROR(ReadInteger(checkpoint.details, StepsKey(name), 0, kMostSteps, adam.steps));
  if (adam.steps == 0) return adam;
  const TensorMap& tensors = checkpoint.networks.at(name).optimizer;
  for (const auto& [key, moments] : {std::pair(kFirstMoments, &adam.first_moments),
                                     std::pair(kSecondMoments, &adam.second_moments)}) {
    const auto found = tensors.find(key);
    if (found == tensors.end() || found->second.shape != std::vector{layout.size()}) {
      return absl::InvalidArgumentError(
          absl::StrCat("the optimiser's ", key, " for ", name, " is missing or misshapen"));
    }
    moments->assign(found->second.values.begin(), found->second.values.end());
  }
  if (std::ranges::any_of(adam.second_moments, [](float square) { return square < 0; })) {
    return absl::InvalidArgumentError("the optimiser holds a negative square");
  }
  return adam;
}

}  // namespace agon

#include "methods/nashconv/measurement.h"

#include <algorithm>

#include "base/sha256.h"
#include "methods/nashconv/estimates.h"

namespace agon::nashconv {
namespace {

constexpr int kMaxTasks = 1000;

}  // namespace

v1::NashConvMeasurement Current(const v1::NashConvMeasurement& stored,
                                const v1::NashConvConfig& config, std::string_view subject) {
  v1::NashConvMeasurement fresh;
  v1::NashConvConfig settings = config;
  settings.clear_every();
  fresh.set_subject(Sha256::Of(absl::StrCat(settings.SerializeAsString(), subject)));
  fresh.set_exact_ruled_out(config.mode() == "sampled");
  return stored.subject() == fresh.subject() ? stored : fresh;
}

absl::Status CannotBeExact(std::string_view obstacle) {
  return absl::InvalidArgumentError(
      absl::StrCat("NashConv cannot be exact: ", obstacle,
                   "; raise nashconv.max_exact_states, or set nashconv.mode to auto"));
}

absl::Status ApplyExact(const v1::NashConvConfig& config, const v1::TaskResult& result,
                        v1::NashConvMeasurement& measurement) {
  AGON_ASSIGN_OR_RETURN(v1::ExactResult exact, Unpack<v1::ExactResult>(result.payload()));
  if (exact.obstacle().empty()) {
    if (exact.values_size() != exact.best_response_values_size()) {
      return absl::DataLossError("a solution's values do not match");
    }
    *measurement.mutable_exact() = std::move(exact);
  } else if (config.mode() == "exact") {
    return CannotBeExact(exact.obstacle());
  } else {
    measurement.set_exact_ruled_out(true);
  }
  return absl::OkStatus();
}

absl::Status ApplySamples(const v1::NashConvConfig& config, double return_range,
                          std::span<const v1::TaskResult> results,
                          v1::NashConvMeasurement& measurement) {
  v1::DeviationResult all;
  for (const v1::TaskResult& result : results) {
    AGON_ASSIGN_OR_RETURN(const auto part, Unpack<v1::DeviationResult>(result.payload()));
    for (int i = 0; i < part.agents_size(); ++i) {
      AddSums(part.agents(i), i < all.agents_size() ? *all.mutable_agents(i) : *all.add_agents());
    }
  }
  return ApplySums(config, return_range, all, measurement);
}

absl::Status ApplySums(const v1::NashConvConfig& config, double return_range,
                       const v1::DeviationResult& sums, v1::NashConvMeasurement& measurement) {
  v1::SampledResult& sampled = *measurement.mutable_sampled();
  sampled.set_return_range(return_range);
  sampled.set_delta(config.delta());
  *sampled.mutable_agents() = sums.agents();
  const auto whole = [&](const v1::PairedSums& agent) {
    return agent.episodes() == config.episodes();
  };
  if (!sampled.agents().empty() && std::ranges::all_of(sampled.agents(), whole)) {
    return absl::OkStatus();
  }
  return absl::DataLossError("the episodes' results do not fit their tasks");
}

std::vector<std::pair<int, int>> SplitEpisodes(int episodes, int per_task) {
  const int size = std::max(per_task, (episodes + kMaxTasks - 1) / kMaxTasks);
  std::vector<std::pair<int, int>> parts;
  for (int first = 0; first < episodes; first += size) {
    parts.emplace_back(first, std::min(size, episodes - first));
  }
  return parts;
}

}  // namespace agon::nashconv

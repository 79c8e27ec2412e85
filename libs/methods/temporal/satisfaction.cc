#include "methods/temporal/satisfaction.h"

#include <algorithm>

#include "methods/nashconv/estimates.h"
#include "methods/temporal/episode_records.h"

namespace agon::temporal {
namespace {

// The episodes that satisfied all the agents in the bit mask `agents`.
int64_t Satisfying(const v1::SatisfactionResult& result, int agents) {
  int64_t count = 0;
  for (int pattern = 0; pattern < result.patterns_size(); ++pattern) {
    if ((pattern & agents) == agents) count += result.patterns(pattern);
  }
  return count;
}

double PerEpisode(auto sum, const v1::SatisfactionResult& result) {
  return static_cast<double>(sum) / static_cast<double>(Satisfying(result, 0));
}

Json Estimate(int64_t count, const v1::SatisfactionResult& result, double delta) {
  const double share = PerEpisode(count, result);
  const double half_width = nashconv::HoeffdingHalfWidth(Satisfying(result, 0), delta);
  return {{"probability", share},
          {"low", std::max(0.0, share - half_width)},
          {"high", std::min(1.0, share + half_width)}};
}

Json Verdict(const Bound& bound, Json estimate) {
  const double margin = bound.Margin(estimate["low"], estimate["high"]);
  estimate.update({{"margin", margin}, {"certified", bound.Passes(margin)}});
  return estimate;
}

}  // namespace

absl::Status AddSatisfaction(const v1::SatisfactionResult& part, int agents,
                             v1::SatisfactionResult& sum) {
  if (part.agents_size() != agents || part.patterns_size() != 1 << agents) {
    return absl::DataLossError("the episodes' results do not fit their tasks");
  }
  if (sum.agents().empty()) {
    sum = part;
    return absl::OkStatus();
  }
  for (int i = 0; i < part.patterns_size(); ++i)
    sum.set_patterns(i, sum.patterns(i) + part.patterns(i));
  for (int i = 0; i < agents; ++i) {
    const v1::SatisfactionResult::Agent& more = part.agents(i);
    v1::SatisfactionResult::Agent& agent = *sum.mutable_agents(i);
    agent.set_shaped_return(agent.shaped_return() + more.shaped_return());
    agent.set_trained_among_uniform(agent.trained_among_uniform() + more.trained_among_uniform());
    agent.set_uniform_among_uniform(agent.uniform_among_uniform() + more.uniform_among_uniform());
  }
  return absl::OkStatus();
}

std::vector<double> SatisfiedShares(const v1::SatisfactionResult& result) {
  std::vector<double> shares(result.agents_size());
  for (int i = 0; i < result.agents_size(); ++i)
    shares[i] = PerEpisode(Satisfying(result, 1 << i), result);
  return shares;
}

Json Certify(const TemporalGame& game, const v1::SatisfactionResult& result, double delta) {
  Json agents = Json::array();
  bool all_certified = true;
  for (int i = 0; i < game.agents(); ++i) {
    const Objective& objective = game.objectives()[i];
    const v1::SatisfactionResult::Agent& sums = result.agents(i);
    const int64_t satisfied = Satisfying(result, 1 << i);
    const Json joint = Verdict(objective.bound, Estimate(satisfied, result, delta / game.agents()));
    all_certified = all_certified && joint["certified"];
    Json agent = {{"objective", objective.ToString()}};
    agent.update(Verdict(objective.bound, Estimate(satisfied, result, delta)));
    agent.update(
        {{"joint", joint},
         {"shaped_return", PerEpisode(sums.shaped_return(), result)},
         {"trained_among_uniform", Estimate(sums.trained_among_uniform(), result, delta)},
         {"uniform_among_uniform", Estimate(sums.uniform_among_uniform(), result, delta)}});
    agents.push_back(std::move(agent));
  }
  Json patterns = Json::object();
  for (int pattern = 0; pattern < result.patterns_size(); ++pattern) {
    patterns[PatternName(pattern, game.agents())] = result.patterns(pattern);
  }
  Json inconsistencies = Json::array();
  for (const auto& [a, b] : game.ExclusivePairs()) {
    const int64_t both = Satisfying(result, 1 << a | 1 << b);
    if (both > 0) inconsistencies.push_back({{"agents", {a, b}}, {"episodes", both}});
  }
  return {{"episodes", Satisfying(result, 0)},
          {"delta", delta},
          {"agents", agents},
          {"jointly_certified", all_certified},
          {"patterns", patterns},
          {"inconsistencies", inconsistencies}};
}

}  // namespace agon::temporal

#include "methods/temporal/satisfaction.h"

#include <algorithm>

#include "math/interval.h"
#include "methods/world_records.h"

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

Interval ShareOf(int64_t count, const v1::SatisfactionResult& result, double delta) {
  return Around(PerEpisode(count, result), HoeffdingHalfWidth(Satisfying(result, 0), delta))
      .Clamped(0, 1);
}

// With an interval that holds together with all the other agents'.
Interval JointShare(const v1::SatisfactionResult& result, int agent, double delta) {
  return ShareOf(Satisfying(result, 1 << agent), result, delta / result.agents_size());
}

Json ShareAsJson(const Interval& share) {
  return {{"probability", share.estimate}, {"low", share.low}, {"high", share.high}};
}

Json VerdictAsJson(const Bound& bound, const Interval& share) {
  const double margin = bound.Margin(share.low, share.high);
  Json json = ShareAsJson(share);
  json.update({{"margin", margin}, {"certified", bound.Passes(margin)}});
  return json;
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

bool IsJointlyCertified(const TemporalGame& game, const v1::SatisfactionResult& result,
                        double delta) {
  for (int i = 0; i < game.agents(); ++i) {
    const Bound& bound = game.objectives()[i].bound;
    const Interval share = JointShare(result, i, delta);
    if (!bound.Passes(bound.Margin(share.low, share.high))) return false;
  }
  return true;
}

Json Certify(const TemporalGame& game, const v1::SatisfactionResult& result, double delta) {
  Json agents = Json::array();

  for (int i = 0; i < game.agents(); ++i) {
    const Objective& objective = game.objectives()[i];
    const v1::SatisfactionResult::Agent& sums = result.agents(i);
    const int64_t satisfied = Satisfying(result, 1 << i);
    Json agent = {{"objective", objective.ToString()}};
    agent.update(VerdictAsJson(objective.bound, ShareOf(satisfied, result, delta)));
    agent.update({{"joint", VerdictAsJson(objective.bound, JointShare(result, i, delta))},
                  {"shaped_return", PerEpisode(sums.shaped_return(), result)},
                  {"trained_among_uniform",
                   ShareAsJson(ShareOf(sums.trained_among_uniform(), result, delta))},
                  {"uniform_among_uniform",
                   ShareAsJson(ShareOf(sums.uniform_among_uniform(), result, delta))}});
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
          {"jointly_certified", IsJointlyCertified(game, result, delta)},
          {"patterns", patterns},
          {"inconsistencies", inconsistencies}};
}

}  // namespace agon::temporal

#include "solvers/worlds/mirror_descent.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace agon {
namespace {

// The share of uniform play in the count of visits, so that it covers where a deviation leads.
constexpr double kStraying = 0.05;
// No action becomes so unlikely that it would take long to come back.
constexpr double kLeastLogProbability = -12;

double PayRange(const MarkovModel& model, int agent) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const MarkovModel::Pay& pay : model.pays) {
    least = std::min(least, pay.last[agent]);
    most = std::max(most, pay.last[agent]);
  }
  return most > least ? most - least : 1;
}

// By joint action: the probability that the agents take it, leaving out the part of `skipped`.
void JointProbabilities(const WorldTable& world, const Behaviours& behaviours, size_t state,
                        int skipped, std::vector<double>& joint) {
  joint[0] = 1;
  for (int agent = 0; agent < std::ssize(behaviours); ++agent) {
    const Choices& choices = world.choices(agent);
    for (size_t action = choices.actions; action-- > 0;) {
      const double taken =
          agent == skipped ? 1 : behaviours[agent][state * choices.actions + action];
      for (size_t i = 0; i < choices.stride; ++i)
        joint[action * choices.stride + i] = taken * joint[i];
    }
  }
}

std::vector<double> LotteryValues(const MarkovModel& model, int agent, double gamma,
                                  std::span<const double> state_values) {
  std::vector<double> values(model.lottery_starts.size() - 1);
  for (size_t lottery = 0; lottery < values.size(); ++lottery) {
    for (const MarkovModel::Branch& branch : model.BranchesOf(lottery)) {
      const MarkovModel::Pay& pay = model.pays[branch.pay];
      double value = pay.last[agent];
      if (branch.next != MarkovModel::kEnded) {
        value += gamma * (pay.midway[agent] + state_values[branch.next] - value);
      }
      values[lottery] += branch.probability * value;
    }
  }
  return values;
}

// Gives each slot's action value: the mean over its decision's states, by their visits. It also
// updates the agent's values of the states.
std::vector<double> ActionValues(const WorldTable& world, const Behaviours& behaviours, int agent,
                                 double gamma, MirrorState& state) {
  const MarkovModel& model = world.model();
  const Choices& own = world.choices(agent);
  std::vector<double>& state_values = state.agents[agent].values;
  const std::vector<double> lottery_values = LotteryValues(model, agent, gamma, state_values);
  std::vector<double> sums(own.action_of.size());
  std::vector<double> visits(sums.size());
  std::vector<double> others(model.joint_actions);
  std::vector<double> by_action(own.actions);
  for (size_t at = 0; at < state_values.size(); ++at) {
    JointProbabilities(world, behaviours, at, agent, others);
    const int32_t* lotteries = &model.lotteries[at * model.joint_actions];
    std::ranges::fill(by_action, 0);
    for (size_t joint = 0; joint < model.joint_actions;) {
      for (double& value : by_action) {
        for (const size_t end = joint + own.stride; joint < end; ++joint) {
          value += others[joint] * lottery_values[lotteries[joint]];
        }
      }
    }
    const auto expected = [&](const double* probabilities) {
      return std::inner_product(by_action.begin(), by_action.end(), probabilities, 0.0);
    };
    state_values[at] = expected(&behaviours[agent][at * own.actions]);
    const double weight = state.visits[at] + std::numeric_limits<float>::min();
    const auto [first, count] = own.SlotsIn(at);
    for (int32_t slot = first; slot < first + count; ++slot) {
      sums[slot] += weight * expected(own.EffectOf(slot, at).data());
      visits[slot] += weight;
    }
  }
  const double range = PayRange(model, agent);
  for (size_t slot = 1; slot < sums.size(); ++slot) sums[slot] /= visits[slot] * range;
  return sums;
}

void CountVisits(const WorldTable& world, const PolicyTable& policy, double gamma,
                 std::vector<double>& visits) {
  const MarkovModel& model = world.model();
  PolicyTable straying = UniformTable(world);
  Behaviours behaviours;
  for (int agent = 0; agent < world.players(); ++agent) {
    for (size_t slot = 0; slot < policy[agent].size(); ++slot) {
      straying[agent][slot] = std::lerp(policy[agent][slot], straying[agent][slot], kStraying);
    }
    behaviours.push_back(world.choices(agent).Taken(straying[agent]));
  }
  std::vector<double> lottery_visits(model.lottery_starts.size() - 1);
  std::vector<double> joint(model.joint_actions);
  for (size_t at = 0; at < visits.size(); ++at) {
    JointProbabilities(world, behaviours, at, /*skipped=*/kNobody, joint);
    for (size_t i = 0; i < joint.size(); ++i) {
      lottery_visits[model.lotteries[at * joint.size() + i]] += gamma * visits[at] * joint[i];
    }
  }
  std::ranges::fill(visits, 0);
  for (const MarkovModel::Branch& branch : model.start) visits[branch.next] += branch.probability;
  for (size_t lottery = 0; lottery < lottery_visits.size(); ++lottery) {
    for (const MarkovModel::Branch& branch : model.BranchesOf(lottery)) {
      if (branch.next == MarkovModel::kEnded) continue;
      visits[branch.next] += branch.probability * lottery_visits[lottery];
    }
  }
}

// The step's closed form:
//   log π = (action value + kl × log last π + magnet × log magnet) / (kl + magnet + entropy) + c.
void Improve(std::span<const int32_t> slot_starts, std::span<const double> action_values,
             const MirrorOptions& options, MirrorState::Agent& agent) {
  const double temperature = options.kl + options.magnet + options.entropy;
  for (size_t decision = 0; decision + 1 < slot_starts.size(); ++decision) {
    const int32_t first = slot_starts[decision];
    const int32_t end = slot_starts[decision + 1];
    double largest = -HUGE_VAL;
    for (int32_t slot = first; slot < end; ++slot) {
      double& logit = agent.log_policy[slot];
      logit = (action_values[slot] + options.kl * logit + options.magnet * agent.log_magnet[slot]) /
              temperature;
      largest = std::max(largest, logit);
    }
    for (int32_t slot = first; slot < end; ++slot) {
      double& logit = agent.log_policy[slot];
      logit = std::max(logit - largest, kLeastLogProbability);
      agent.log_magnet[slot] += options.magnet_rate * (logit - agent.log_magnet[slot]);
    }
  }
}

}  // namespace

MirrorState MirrorState::Start(const WorldTable& world, const PolicyTable& policy) {
  MirrorState state{.visits = std::vector<double>(world.states())};
  for (std::vector<double> logs : policy) {
    for (double& slot : logs) slot = std::max(std::log(slot), kLeastLogProbability);
    state.agents.push_back({logs, logs, std::vector<double>(world.states())});
  }
  return state;
}

std::vector<double> MirrorState::PolicyOf(const WorldTable& world, int agent) const {
  std::vector<double> slots = agents[agent].log_policy;
  for (double& slot : slots) slot = std::exp(slot);
  NormalizeEach(world.SlotStarts(agent), slots);
  return slots;
}

// The agents take turns, and each answers the others' newest policies.
void TakeMirrorStep(const WorldTable& world, const MirrorOptions& options, MirrorState& state) {
  PolicyTable policy(world.players());
  for (int agent = 0; agent < world.players(); ++agent)
    policy[agent] = state.PolicyOf(world, agent);
  CountVisits(world, policy, options.gamma, state.visits);
  Behaviours behaviours;
  for (int agent = 0; agent < world.players(); ++agent) {
    behaviours.push_back(world.choices(agent).Taken(policy[agent]));
  }
  for (int agent = 0; agent < world.players(); ++agent) {
    Improve(world.SlotStarts(agent), ActionValues(world, behaviours, agent, options.gamma, state),
            options, state.agents[agent]);
    if (agent + 1 == world.players()) break;
    behaviours[agent] = world.choices(agent).Taken(state.PolicyOf(world, agent));
  }
}

}  // namespace agon

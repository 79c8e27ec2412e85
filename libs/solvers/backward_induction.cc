#include "solvers/backward_induction.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace agon {
namespace {

// One agent's expected pay when it follows its policy, and when it deviates.
struct Value {
  double following = 0;
  double deviating = 0;

  void Add(double weight, const Value& other) {
    following += weight * other.following;
    deviating += weight * other.deviating;
  }
};

// One agent's behaviour in every state.
struct Behaviour {
  size_t actions = 0;
  // By state and action: the probability that it takes effect.
  std::vector<double> taken;
  // The distinct slip matrices, and which one each state has.
  std::vector<std::vector<double>> slips;
  std::vector<int32_t> slip_of;
};

Behaviour Tabulate(const TemporalGame& game, const MarkovModel& model,
                   const MemorylessPolicy& policy, int agent) {
  const size_t actions = game.actions(agent);
  Behaviour behaviour{.actions = actions};
  std::map<std::vector<double>, int32_t> numbers;
  std::vector<float> chosen(actions);
  for (const std::string& state : model.states) {
    const std::vector<double> slip = SlipMatrix(game, state, agent);
    const auto [entry, added] = numbers.try_emplace(slip, numbers.size());
    if (added) behaviour.slips.push_back(slip);
    behaviour.slip_of.push_back(entry->second);
    policy(state, agent, chosen);
    const double total = std::accumulate(chosen.begin(), chosen.end(), 0.0);
    for (size_t taken = 0; taken < actions; ++taken) {
      double probability = 0;
      for (size_t a = 0; a < actions; ++a) probability += chosen[a] * slip[a * actions + taken];
      behaviour.taken.push_back(probability / total);
    }
  }
  return behaviour;
}

// One agent's decision problem, with the others held to their policies.
class Deviation {
 public:
  Deviation(const MarkovModel& model, const std::vector<Behaviour>& behaviours, int agent)
      : model_(model),
        own_(behaviours[agent]),
        agent_(agent),
        states_(model.states.size()),
        lotteries_(model.lottery_starts.size() - 1) {
    for (int i = 0; i < agent; ++i) stride_ *= behaviours[i].actions;
    for (size_t joint = 0; joint < model.joint_actions; ++joint) {
      if (joint / stride_ % own_.actions == 0) others_.push_back(joint);
    }
    for (size_t state = 0; state < model.states.size(); ++state) {
      for (size_t joint : others_) {
        double& weight = weights_.emplace_back(1);
        for (const Behaviour& other : behaviours) {
          if (&other != &own_) weight *= other.taken[state * other.actions + joint % other.actions];
          joint /= other.actions;
        }
      }
    }
  }

  // Turns the values at one step into those at the step before.
  void StepBack(bool from_horizon) {
    for (size_t lottery = 0; lottery < lotteries_.size(); ++lottery) {
      lotteries_[lottery] = ValueOfLottery(lottery, from_horizon);
    }
    std::vector<Value> by_action(own_.actions);
    for (size_t state = 0; state < states_.size(); ++state) {
      states_[state] = ValueOfState(state, by_action);
    }
  }

  Value AtStart() const {
    Value value;
    for (const auto& branch : model_.start) value.Add(branch.probability, states_[branch.next]);
    return value;
  }

 private:
  Value ValueOfLottery(size_t lottery, bool from_horizon) const {
    Value value;
    for (size_t b = model_.lottery_starts[lottery]; b < model_.lottery_starts[lottery + 1]; ++b) {
      const MarkovModel::Branch& branch = model_.branches[b];
      const bool last = from_horizon || branch.next == MarkovModel::kEnded;
      const MarkovModel::Pay& pay = model_.pays[branch.pay];
      const double paid = (last ? pay.last : pay.midway)[agent_];
      const Value later = last ? Value() : states_[branch.next];
      value.Add(branch.probability, {paid + later.following, paid + later.deviating});
    }
    return value;
  }

  Value ValueOfState(size_t state, std::vector<Value>& by_action) const {
    const int32_t* lotteries = &model_.lotteries[state * model_.joint_actions];
    const double* weights = &weights_[state * others_.size()];
    Value value{.deviating = -HUGE_VAL};
    for (size_t action = 0; action < own_.actions; ++action) {
      Value sum;
      for (size_t b = 0; b < others_.size(); ++b) {
        sum.Add(weights[b], lotteries_[lotteries[others_[b] + action * stride_]]);
      }
      by_action[action] = sum;
      value.following += own_.taken[state * own_.actions + action] * sum.following;
    }
    const double* slip = own_.slips[own_.slip_of[state]].data();
    for (size_t chosen = 0; chosen < own_.actions; ++chosen) {
      double expected = 0;
      bool legal = false;
      for (const Value& taken : by_action) {
        legal = legal || *slip > 0;
        expected += *slip++ * taken.deviating;
      }
      if (legal) value.deviating = std::max(value.deviating, expected);
    }
    return value;
  }

  const MarkovModel& model_;
  const Behaviour& own_;
  const int agent_;
  // What the agent's action is multiplied by in a joint action.
  size_t stride_ = 1;
  // The joint actions in which its own is 0, and their probabilities in each state.
  std::vector<size_t> others_;
  std::vector<double> weights_;
  std::vector<Value> states_;
  std::vector<Value> lotteries_;
};

}  // namespace

absl::StatusOr<ExactValues> SolveBackwards(const TemporalGame& game, const MarkovModel& model,
                                           const MemorylessPolicy& policy,
                                           const std::stop_token& stop) {
  std::vector<Behaviour> behaviours(game.agents());
  for (int i = 0; i < game.agents(); ++i) behaviours[i] = Tabulate(game, model, policy, i);
  ExactValues result;
  for (int agent = 0; agent < game.agents(); ++agent) {
    Deviation deviation(model, behaviours, agent);
    for (int step = 0; step < game.horizon(); ++step) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      deviation.StepBack(step == 0);
    }
    const Value value = deviation.AtStart();
    result.values.push_back(value.following);
    result.best_response_values.push_back(value.deviating);
  }
  return result;
}

}  // namespace agon

#include "solvers/worlds/backward_induction.h"

#include <algorithm>
#include <cmath>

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

// One agent's decision problem, with the others held to their policies.
class Deviation {
 public:
  Deviation(const WorldTable& world, const Behaviours& behaviours, int agent)
      : model_(world.model()),
        own_(world.choices(agent)),
        own_behaviour_(behaviours[agent]),
        agent_(agent),
        states_(model_.states.size()),
        lotteries_(model_.lottery_starts.size() - 1) {
    for (size_t joint = 0; joint < model_.joint_actions; ++joint) {
      if (own_.ActionIn(joint) == 0) others_.push_back(joint);
    }
    for (size_t state = 0; state < model_.states.size(); ++state) {
      for (const size_t joint : others_) {
        weights_.push_back(OthersProbability(world, behaviours, agent, state, joint));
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
    for (const MarkovModel::Branch& branch : model_.BranchesOf(lottery)) {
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
        sum.Add(weights[b], lotteries_[lotteries[others_[b] + action * own_.stride]]);
      }
      by_action[action] = sum;
      value.following += own_behaviour_[state * own_.actions + action] * sum.following;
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
  const Choices& own_;
  const std::vector<double>& own_behaviour_;
  const int agent_;
  // The joint actions in which its own is 0, and their probabilities in each state.
  std::vector<size_t> others_;
  std::vector<double> weights_;
  std::vector<Value> states_;
  std::vector<Value> lotteries_;
};

}  // namespace

double OthersProbability(const WorldTable& world, const Behaviours& behaviours, int agent,
                         size_t state, size_t joint_action) {
  double probability = 1;
  for (int other = 0; other < std::ssize(behaviours); ++other) {
    if (other == agent) continue;
    const Choices& choices = world.choices(other);
    probability *= behaviours[other][state * choices.actions + choices.ActionIn(joint_action)];
  }
  return probability;
}

absl::StatusOr<ExactValues> SolveBackwards(const WorldTable& world, const Behaviours& behaviours,
                                           const std::stop_token& stop) {
  ExactValues result;
  for (int agent = 0; agent < world.players(); ++agent) {
    Deviation deviation(world, behaviours, agent);
    for (int step = 0; step < world.horizon(); ++step) {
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

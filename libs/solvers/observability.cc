#include "solvers/observability.h"

#include <algorithm>
#include <map>
#include <vector>

namespace agon {
namespace {

// For each state, a number that is the same exactly for states that look the same to `agent`.
std::vector<int32_t> NumberObservations(const TemporalGame& game, const MarkovModel& model,
                                        int agent) {
  std::map<std::vector<std::pair<int, float>>, int32_t> numbers;
  std::vector<int32_t> observations;
  for (const std::string& state : model.states) {
    Features features;
    game.Observe(state, agent, features);
    std::vector<std::pair<int, float>> seen;
    for (const Feature& feature : features) seen.emplace_back(feature.index, feature.value);
    std::ranges::sort(seen);
    observations.push_back(numbers.try_emplace(std::move(seen), numbers.size()).first->second);
  }
  return observations;
}

// Tells whether a set of states holds two that look the same.
class Lookalikes {
 public:
  explicit Lookalikes(std::vector<int32_t> observations)
      : observations_(std::move(observations)), seen_(observations_.size()) {}

  void BeginSet() { ++set_; }

  // Whether the set now holds two.
  bool Add(int32_t state) {
    Seen& seen = seen_[observations_[state]];
    if (seen.set != set_) seen = {set_, state};
    return seen.state != state;
  }

 private:
  struct Seen {
    int64_t set = -1;
    int32_t state = 0;
  };

  const std::vector<int32_t> observations_;
  std::vector<Seen> seen_;  // By observation.
  int64_t set_ = 0;
};

std::span<const MarkovModel::Branch> BranchesOf(const MarkovModel& model, size_t state,
                                                size_t joint_action) {
  const int32_t lottery = model.lotteries[state * model.joint_actions + joint_action];
  const size_t first = model.lottery_starts[lottery];
  return std::span(model.branches).subspan(first, model.lottery_starts[lottery + 1] - first);
}

// How many states can be reached in time for two more steps. They come first, since states are
// numbered breadth-first.
size_t StatesWithALaterChoice(const MarkovModel& model, int horizon) {
  size_t expanded = 0;
  int32_t last_reached = std::ranges::max(model.start, {}, &MarkovModel::Branch::next).next;
  for (int step = 0; step + 1 < horizon; ++step) {
    for (const size_t end = last_reached + 1; expanded < end; ++expanded) {
      for (size_t joint = 0; joint < model.joint_actions; ++joint) {
        for (const auto& branch : BranchesOf(model, expanded, joint)) {
          last_reached = std::max(last_reached, branch.next);
        }
      }
    }
  }
  return expanded;
}

// Whether two states that may follow `state` look the same, for one choice of the agent's.
bool LosesTrack(const TemporalGame& game, const MarkovModel& model, size_t state, int agent,
                Lookalikes& lookalikes) {
  const size_t actions = game.actions(agent);
  size_t stride = 1;
  for (int i = 0; i < agent; ++i) stride *= game.actions(i);
  const std::vector<double> slips = SlipMatrix(game, model.states[state], agent);
  for (size_t chosen = 0; chosen < actions; ++chosen) {
    lookalikes.BeginSet();
    for (size_t joint = 0; joint < model.joint_actions; ++joint) {
      if (slips[chosen * actions + joint / stride % actions] == 0) continue;
      for (const auto& branch : BranchesOf(model, state, joint)) {
        if (branch.next != MarkovModel::kEnded && lookalikes.Add(branch.next)) return true;
      }
    }
  }
  return false;
}

}  // namespace

// By induction: the agent knows the first state, and knowing one, it knows the next.
bool EveryAgentKnowsTheState(const TemporalGame& game, const MarkovModel& model) {
  const size_t states = StatesWithALaterChoice(model, game.horizon());
  for (int agent = 0; agent < game.agents(); ++agent) {
    Lookalikes lookalikes(NumberObservations(game, model, agent));
    for (const auto& branch : model.start) {
      if (lookalikes.Add(branch.next)) return false;
    }
    for (size_t state = 0; state < states; ++state) {
      if (LosesTrack(game, model, state, agent, lookalikes)) return false;
    }
  }
  return true;
}

}  // namespace agon

#include "solvers/worlds/observability.h"

#include <algorithm>
#include <vector>

namespace agon {
namespace {

// Tells whether a set of states holds two that look the same.
class Lookalikes {
 public:
  explicit Lookalikes(std::span<const int32_t> observations)
      : observations_(observations), seen_(observations.size()) {}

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

  std::span<const int32_t> observations_;  // By state.
  std::vector<Seen> seen_;                 // By observation.
  int64_t set_ = 0;
};

// How many states can be reached in time for two more steps. They come first, since states are
// numbered breadth-first.
size_t StatesWithALaterChoice(const MarkovModel& model, int horizon) {
  size_t expanded = 0;
  int32_t last_reached = std::ranges::max(model.start, {}, &MarkovModel::Branch::next).next;
  for (int step = 0; step + 1 < horizon; ++step) {
    for (const size_t end = last_reached + 1; expanded < end; ++expanded) {
      for (size_t joint = 0; joint < model.joint_actions; ++joint) {
        for (const auto& branch : model.BranchesOf(expanded, joint)) {
          last_reached = std::max(last_reached, branch.next);
        }
      }
    }
  }
  return expanded;
}

// Whether two states that may follow `state` look the same, for one choice of the agent's.
bool LosesTrack(const MarkovModel& model, const Choices& own, size_t state,
                Lookalikes& lookalikes) {
  const auto [first, count] = own.SlotsIn(state);
  for (int32_t slot = first; slot < first + count; ++slot) {
    lookalikes.BeginSet();
    for (size_t joint = 0; joint < model.joint_actions; ++joint) {
      if (own.EffectOf(slot, state)[own.ActionIn(joint)] == 0) continue;
      for (const auto& branch : model.BranchesOf(state, joint)) {
        if (branch.next != MarkovModel::kEnded && lookalikes.Add(branch.next)) return true;
      }
    }
  }
  return false;
}

}  // namespace

// By induction: the agent knows the first state, and knowing one, it knows the next.
bool AlwaysKnowsTheState(const WorldTable& world, int agent) {
  const MarkovModel& model = world.model();
  Lookalikes lookalikes(world.choices(agent).decision_of);
  for (const auto& branch : model.start) {
    if (lookalikes.Add(branch.next)) return false;
  }
  const size_t states = StatesWithALaterChoice(model, world.horizon());
  for (size_t state = 0; state < states; ++state) {
    if (LosesTrack(model, world.choices(agent), state, lookalikes)) return false;
  }
  return true;
}

}  // namespace agon

#include "solvers/worlds/belief_response.h"

#include <algorithm>
#include <bit>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "solvers/worlds/backward_induction.h"

namespace agon {
namespace {

// These bound the time to some seconds, and the memory to some hundred MiB.
constexpr int64_t kMostBranchesFollowed = 100'000'000;
constexpr int64_t kMostEntriesStored = 4'000'000;

// Two beliefs are merged if they differ only in these last bits of their probabilities.
constexpr int kRoundingBits = 8;

// A probability for each state that the agent may be in. All of them look the same to it.
using Belief = std::vector<std::pair<int32_t, double>>;

// The agent's decision problem, as a graph of beliefs. Those of each step follow those of the step
// before.
class BeliefGraph {
 public:
  BeliefGraph(const WorldTable& world, const Behaviours& behaviours, int agent)
      : world_(world),
        model_(world.model()),
        own_(world.choices(agent)),
        behaviours_(behaviours),
        agent_(agent),
        weights_(model_.states.size()) {}

  // False if it grows too large.
  bool Build() {
    for (const MarkovModel::Branch& branch : model_.start) Reach(branch.next, branch.probability);
    options_.emplace_back(1, Option{.successors = SplitByObservation()});
    for (int step = 0; step < world_.horizon() && !next_beliefs_.empty(); ++step) {
      numbers_.clear();
      const std::vector<Belief> beliefs = std::exchange(next_beliefs_, {});
      for (const Belief& belief : beliefs) {
        if (branches_followed_ > kMostBranchesFollowed || entries_stored_ > kMostEntriesStored)
          return false;
        std::vector<Option>& options = options_.emplace_back();
        const auto [first, count] = own_.SlotsIn(belief[0].first);
        for (int32_t slot = first; slot < first + count; ++slot) {
          options.push_back(Choose(belief, slot, /*is_last_step=*/step + 1 == world_.horizon()));
        }
      }
    }
    return true;
  }

  double BestValue() const {
    std::vector<double> values(options_.size(), -HUGE_VAL);
    for (size_t node = options_.size(); node-- > 0;) {
      for (const Option& option : options_[node]) {
        double value = option.pay;
        for (const auto& [next, probability] : option.successors)
          value += probability * values[next];
        values[node] = std::max(values[node], value);
      }
    }
    return values[0];
  }

 private:
  // Each is a node, with its probability.
  using Successors = std::vector<std::pair<int32_t, double>>;

  // What follows from one action.
  struct Option {
    double pay = 0;
    Successors successors;
  };

  Option Choose(const Belief& belief, int32_t slot, bool is_last_step) {
    Option option;
    for (const auto& [state, probability] : belief) {
      const std::span<const double> effect = own_.EffectOf(slot, state);
      branches_followed_ += static_cast<int64_t>(model_.joint_actions);
      for (size_t joint = 0; joint < model_.joint_actions; ++joint) {
        if (effect[own_.ActionIn(joint)] == 0) continue;
        const double weight = probability * effect[own_.ActionIn(joint)] *
                              OthersProbability(world_, behaviours_, agent_, state, joint);
        option.pay += Follow(model_.BranchesOf(state, joint), weight, is_last_step);
      }
    }
    option.successors = SplitByObservation();
    ++entries_stored_;
    return option;
  }

  // Returns what the branches pay.
  double Follow(std::span<const MarkovModel::Branch> branches, double weight, bool is_last_step) {
    branches_followed_ += std::ssize(branches);
    double paid = 0;
    for (const MarkovModel::Branch& branch : branches) {
      const bool ends = is_last_step || branch.next == MarkovModel::kEnded;
      const MarkovModel::Pay& pay = model_.pays[branch.pay];
      paid += weight * branch.probability * (ends ? pay.last : pay.midway)[agent_];
      if (!ends) Reach(branch.next, weight * branch.probability);
    }
    return paid;
  }

  void Reach(int32_t state, double weight) {
    if (weight == 0) return;
    if (weights_[state] == 0) reached_.push_back(state);
    weights_[state] += weight;
  }

  // Turns the states that have been reached into the next step's beliefs.
  Successors SplitByObservation() {
    std::ranges::sort(reached_);
    std::map<int32_t, Belief> by_decision;
    for (const int32_t state : reached_) {
      by_decision[own_.decision_of[state]].emplace_back(state, std::exchange(weights_[state], 0));
    }
    reached_.clear();
    Successors successors;
    for (auto& [decision, belief] : by_decision) {
      double total = 0;
      for (const auto& [state, weight] : belief) total += weight;
      for (auto& [state, weight] : belief) weight /= total;
      successors.emplace_back(NumberOf(std::move(belief)), total);
    }
    entries_stored_ += std::ssize(successors);
    return successors;
  }

  int32_t NumberOf(Belief belief) {
    std::vector<uint64_t> key;
    for (const auto& [state, probability] : belief) {
      constexpr uint64_t kHalf = uint64_t{1} << (kRoundingBits - 1);
      key.push_back(state);
      key.push_back((std::bit_cast<uint64_t>(probability) + kHalf) >> kRoundingBits);
    }
    const auto [entry, is_new] = numbers_.try_emplace(std::move(key), nodes_);
    if (is_new) {
      ++nodes_;
      entries_stored_ += std::ssize(belief);
      next_beliefs_.push_back(std::move(belief));
    }
    return entry->second;
  }

  const WorldTable& world_;
  const MarkovModel& model_;
  const Choices& own_;
  const Behaviours& behaviours_;
  const int agent_;

  // By node. Node 0 comes before the first observation.
  std::vector<std::vector<Option>> options_;
  int32_t nodes_ = 1;
  std::vector<Belief> next_beliefs_;
  absl::flat_hash_map<std::vector<uint64_t>, int32_t> numbers_;  // Those of `next_beliefs_`.
  std::vector<double> weights_;                                  // By state.
  std::vector<int32_t> reached_;                                 // The states with a weight.
  int64_t branches_followed_ = 0;
  int64_t entries_stored_ = 0;
};

}  // namespace

std::optional<double> BestResponseByBeliefs(const WorldTable& world, const Behaviours& behaviours,
                                            int agent) {
  BeliefGraph graph(world, behaviours, agent);
  return graph.Build() ? std::optional(graph.BestValue()) : std::nullopt;
}

}  // namespace agon

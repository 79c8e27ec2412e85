#include "games/worlds/conformance.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/random.h"
#include "base/status.h"
#include "base/text.h"
#include "temporal_logic/objective.h"

namespace agon {
namespace {

class StrictChance final : public Chance {
 public:
  explicit StrictChance(uint64_t seed) : rng_(seed) {}

  bool Happens(double probability) override {
    if (probability > 0 && probability < 1) return rng_.Uniform() < probability;
    throw std::invalid_argument("a probability must be strictly between 0 and 1");
  }
  int Pick(int count) override {
    if (count < 1) throw std::invalid_argument("there must be something to pick");
    return static_cast<int>(rng_.Below(count));
  }

 private:
  Rng rng_;
};

bool AreDistinct(const std::vector<std::string>& names) {
  return std::set(names.begin(), names.end()).size() == names.size();
}

absl::Status CheckDeclarations(const WorldInfo& info) {
  AGON_RETURN_IF_ERROR(Require(info.agents() >= 2 && info.agents() <= kMaxAgents,
                               absl::StrCat("it needs actions for 2 to ", kMaxAgents, " agents")));
  AGON_RETURN_IF_ERROR(
      Require(std::min({info.rules_version, info.observation_size, info.horizon}) > 0,
              "the rules' version, the observation's size and the horizon must be positive"));
  for (const std::vector<std::string>& actions : info.actions) {
    AGON_RETURN_IF_ERROR(Require(!actions.empty() && AreDistinct(actions),
                                 "each agent needs actions, with distinct names"));
  }
  AGON_RETURN_IF_ERROR(Require(info.atoms.size() <= kMaxAtoms && AreDistinct(info.atoms),
                               absl::StrCat("it may have ", kMaxAtoms, " atoms, all distinct")));
  AGON_RETURN_IF_ERROR(
      Require(std::ssize(info.objectives) == info.agents(), "each agent needs an objective"));
  std::vector<std::string> formulas = info.objectives;
  for (const auto& [first, second] : info.exclusive)
    formulas.insert(formulas.end(), {first, second});
  for (const std::string& formula : formulas) {
    AGON_RETURN_IF_ERROR(Annotate(ParseObjective(formula, info.atoms).status(), Quote(formula)));
  }
  return absl::OkStatus();
}

absl::Status CheckObservations(const World& world, const std::string& state) {
  for (int agent = 0; agent < world.info().agents(); ++agent) {
    Features features;
    world.Observe(state.data(), agent, features);
    std::ranges::sort(features, {}, &Feature::index);
    int last = -1;
    for (const auto& [index, value] : features) {
      AGON_RETURN_IF_ERROR(
          Require(std::exchange(last, index) < index && index < world.info().observation_size &&
                      std::isfinite(value),
                  "features must be finite, distinct, and within the observation's size"));
    }
  }
  return absl::OkStatus();
}

// Takes the step twice, with the same luck.
absl::StatusOr<Effects> CheckStep(const World& world, std::string& state, Rng& rng) {
  const WorldInfo& info = world.info();
  StrictChance chance(rng.Next());
  std::vector<int> actions(info.agents());
  for (int agent = 0; agent < info.agents(); ++agent) {
    const size_t count = info.actions[agent].size();
    std::vector<int> legal;
    for (int action = 0; std::cmp_less(action, count); ++action) {
      if (world.Allows(state.data(), agent, action)) legal.push_back(action);
    }
    AGON_RETURN_IF_ERROR(Require(!legal.empty(), "an agent has no legal action"));
    actions[agent] = world.Slip(state.data(), agent, legal[rng.Below(legal.size())], chance);
    AGON_RETURN_IF_ERROR(Require(actions[agent] >= 0 && std::cmp_less(actions[agent], count),
                                 "an action slips into one that does not exist"));
  }
  std::string twin = state;
  StrictChance same_chance = chance;
  const Effects effects = world.Step(state.data(), actions, chance);
  const Effects again = world.Step(twin.data(), actions, same_chance);
  AGON_RETURN_IF_ERROR(
      Require(twin == state && again.label == effects.label && again.ends == effects.ends,
              "a step depends on more than the state, the actions and Chance"));
  AGON_RETURN_IF_ERROR(
      Require(info.atoms.size() == kMaxAtoms || effects.label >> info.atoms.size() == 0,
              "a step sets an atom that does not exist"));
  return effects;
}

// Returns the episode's length.
absl::StatusOr<int> CheckEpisode(const World& world, int most_steps, Rng& rng) {
  const WorldInfo& info = world.info();
  std::string state(world.state_size(), 0);
  StrictChance chance(rng.Next());
  world.Reset(state.data(), chance);
  PerAgent<double> returns{};
  for (int step = 1; step <= most_steps; ++step) {
    AGON_RETURN_IF_ERROR(CheckObservations(world, state));
    AGON_ASSIGN_OR_RETURN(const Effects effects, CheckStep(world, state, rng));
    for (int i = 0; i < info.agents(); ++i) returns[i] += effects.rewards[i];
    if (!effects.ends && step < info.horizon) continue;
    const auto [least, most] = world.ReturnRange(info.horizon);
    const double slack = 1e-5 * (most - least);
    for (int i = 0; i < info.agents(); ++i) {
      const double total = returns[i] + effects.final_rewards[i];
      AGON_RETURN_IF_ERROR(Require(total >= least - slack && total <= most + slack,
                                   absl::StrCat("a return of ", total, " is outside ReturnRange")));
    }
    return step;
  }
  return most_steps;
}

absl::Status Check(const World& world, int steps) {
  AGON_RETURN_IF_ERROR(CheckDeclarations(world.info()));
  for (Rng rng(0); steps > 0;) {
    AGON_ASSIGN_OR_RETURN(const int length, CheckEpisode(world, steps, rng));
    steps -= length;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckConformance(const World& world, int steps) {
  return Annotate(CatchExceptions([&] { return Check(world, steps); }), world.info().family);
}

}  // namespace agon

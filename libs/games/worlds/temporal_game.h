#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "agon/world.h"
#include "temporal_logic/objective.h"

namespace agon {

// The objective of an agent that has only rewards. Its monitor has one state.
inline constexpr const char* kNoObjective = "G true";

// What an agent is paid.
enum class Payment : uint8_t {
  kObjective,  // 1 on the last step, if its monitor accepts.
  kShaped,     // The world's own rewards.
};

// Without atoms, no objective can tell one episode from another.
inline bool HasOnlyRewards(const WorldInfo& world) {
  return world.atoms.empty() && world.objectives[0] == kNoObjective;
}

// One play of a temporal game. Its luck at each step comes from its seed and the step's number
// alone, so two plays of one seed stay comparable after they part.
struct EpisodeState {
  uint64_t seed = 0;
  int steps = 0;
  // The world's state, and then a byte for each monitor.
  std::string state;
};

// A world whose rewards are a user's own numbers, which the floats of Effects would round.
class ExactRewards {
 public:
  virtual ~ExactRewards() = default;
  // Of the step that led to `state`.
  virtual PerAgent<double> RewardsOnReaching(const char* state) const = 0;
};

// What a step of a temporal game brought. The fields are those of Effects.
struct StepEffects {
  bool ends = false;
  PerAgent<double> rewards{};
  PerAgent<double> last_rewards{};  // With the final ones added.
};

struct StepResult {
  bool last = false;
  // Before the horizon, by the world's rules.
  bool ended_early = false;
  PerAgent<double> shaped{};
  // False before the last step.
  PerAgent<bool> satisfied{};

  double Reward(int agent, Payment payment) const {
    return payment == Payment::kShaped ? shaped[agent] : static_cast<double>(satisfied[agent]);
  }
};

// A world with a horizon and one objective an agent. Immutable.
class TemporalGame {
 public:
  // The objectives are over the world's atoms.
  TemporalGame(std::shared_ptr<const World> world, int horizon, std::vector<Objective> objectives);

  const World& world() const { return *world_; }
  int horizon() const { return horizon_; }
  int agents() const { return world_->info().agents(); }
  int actions(int agent) const { return static_cast<int>(world_->info().actions[agent].size()); }
  const std::vector<Objective>& objectives() const { return objectives_; }

  size_t state_size() const { return world_size_ + agents(); }

  // The world's observation, and then the agent's own monitor state, one-hot.
  int ObservationSize(int agent) const;
  void Observe(std::string_view state, int agent, Features& features) const;
  // Replaces `actions`, ascending. Throws if the world allows none.
  void LegalActions(const std::string& state, int agent, std::vector<int>& actions) const;

  EpisodeState Start(uint64_t seed) const;
  StepResult Step(EpisodeState& episode, std::span<const int> actions) const;

  // The parts of Start and Step that know no time, for solvers. `actions` have been through
  // World::Slip.
  std::string Reset(Chance& chance) const;
  StepEffects Advance(std::string& state, std::span<const int> actions, Chance& chance) const;
  bool Accepts(std::string_view state, int agent) const;

  // The least and the most that an agent can be paid in an episode.
  std::pair<double, double> ReturnRange(Payment payment) const;

  // Equal for games in one world that are played for the same, as in "for payoffs, with horizon 20
  // and objectives 0123abcd".
  std::string Terms(Payment payment) const;

  // Pairs of agents whose objectives, as the world knows, cannot both be satisfied.
  std::vector<std::pair<int, int>> ExclusivePairs() const;

 private:
  int MonitorState(std::string_view state, int agent) const {
    return static_cast<uint8_t>(state[world_size_ + agent]);
  }

  std::shared_ptr<const World> world_;
  const ExactRewards* exact_rewards_;  // The world, or null.
  size_t world_size_;
  int horizon_;
  std::vector<Objective> objectives_;
  // For each agent, the bit of a label that gives each bit of its monitor's letter.
  std::vector<std::vector<int>> label_bits_;
};

}  // namespace agon

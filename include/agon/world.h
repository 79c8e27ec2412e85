#pragma once

#include <array>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace agon {

inline constexpr int kMaxAgents = 4;
inline constexpr size_t kMaxAtoms = 64;

template <typename T>
using PerAgent = std::array<T, kMaxAgents>;

// A world's only source of luck. The same rules are then played, by drawing each answer, and
// solved, by trying every answer in turn.
class Chance {
 public:
  virtual ~Chance() = default;

  // `probability` is strictly between 0 and 1.
  virtual bool Happens(double probability) = 0;
  // Uniform in [0, count).
  virtual int Pick(int count) = 0;
};

// One value of an observation. Those that are not listed are 0.
struct Feature {
  int index = 0;
  float value = 1;

  bool operator==(const Feature&) const = default;
};

using Features = std::vector<Feature>;

// What one step brought.
struct Effects {
  // Bit i says whether WorldInfo::atoms[i] holds.
  uint64_t label = 0;
  // Whether the rules end the episode here, whatever the horizon.
  bool ends = false;
  PerAgent<float> rewards{};
  // Added to the rewards if this step is the episode's last.
  PerAgent<float> final_rewards{};

  void Set(int atom, bool holds = true) { label |= static_cast<uint64_t>(holds) << atom; }
};

struct WorldInfo {
  // Names the code, whatever its options.
  std::string family;
  // Raised whenever the rules, the actions' numbering or the observations change.
  int rules_version = 0;
  // Each agent's actions, by name.
  std::vector<std::vector<std::string>> actions;
  std::vector<std::string> atoms;
  int observation_size = 0;
  // Whether it is worth trying to list every state.
  bool enumerable = false;

  // The defaults.
  int horizon = 0;
  std::vector<std::string> objectives;
  // Pairs of formulas that no episode can satisfy together.
  std::vector<std::pair<std::string, std::string>> exclusive;

  int agents() const { return static_cast<int>(actions.size()); }
};

// The rules of a simultaneous-move game. Immutable, so threads may share one. A state is
// state_size() bytes, which are equal exactly for equal states. Implement it through WorldOf.
class World {
 public:
  explicit World(WorldInfo info) : info_(std::move(info)) {}
  virtual ~World() = default;

  const WorldInfo& info() const { return info_; }

  virtual size_t state_size() const = 0;
  virtual void Reset(char* state, Chance& chance) const = 0;

  // Whether `agent` may choose `action`. It always has at least one, and can tell which from what
  // it
  // observes.
  virtual bool Allows(const char* state, int agent, int action) const = 0;
  // The action that takes effect when `agent` chooses `action`.
  virtual int Slip(const char* state, int agent, int action, Chance& chance) const = 0;

  // `actions` have been through Slip.
  virtual Effects Step(char* state, std::span<const int> actions, Chance& chance) const = 0;

  // Appends each value that is not 0, once. A map that never changes is best left out: to a dense
  // layer it is only a bias, but one that learns many times too fast and drowns the rest.
  virtual void Observe(const char* state, int agent, Features& features) const = 0;

  // The state, for people.
  virtual std::string ToString(const char* state) const = 0;

  // The least and the most that any agent's rewards can sum to.
  virtual std::pair<double, double> ReturnRange(int horizon) const = 0;

 private:
  WorldInfo info_;
};

// A world whose state is a struct of bytes.
template <typename State>
class WorldOf : public World {
  static_assert(alignof(State) == 1 && std::has_unique_object_representations_v<State>);

 public:
  using World::World;

  size_t state_size() const final { return sizeof(State); }
  void Reset(char* state, Chance& chance) const final { new (state) State(Start(chance)); }
  bool Allows(const char* state, int agent, int action) const final {
    return IsLegal(*reinterpret_cast<const State*>(state), agent, action);
  }
  int Slip(const char* state, int agent, int action, Chance& chance) const final {
    return Disturb(*reinterpret_cast<const State*>(state), agent, action, chance);
  }
  Effects Step(char* state, std::span<const int> actions, Chance& chance) const final {
    return Advance(*reinterpret_cast<State*>(state), actions, chance);
  }
  void Observe(const char* state, int agent, Features& features) const final {
    Encode(*reinterpret_cast<const State*>(state), agent, features);
  }
  std::string ToString(const char* state) const final {
    return Draw(*reinterpret_cast<const State*>(state));
  }

 private:
  virtual State Start(Chance& chance) const = 0;
  virtual bool IsLegal(const State& /*state*/, int /*agent*/, int /*action*/) const { return true; }
  virtual int Disturb(const State& /*state*/, int /*agent*/, int action, Chance& /*chance*/) const {
    return action;
  }
  virtual Effects Advance(State& state, std::span<const int> actions, Chance& chance) const = 0;
  virtual void Encode(const State& state, int agent, Features& features) const = 0;
  virtual std::string Draw(const State& /*state*/) const { return ""; }
};

}  // namespace agon

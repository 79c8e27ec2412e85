#pragma once

// The predator/prey world. One simulator serves a lone prey and a group alike.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/random.h"

namespace agon::predator_prey {

// Changes whenever the rules or the senses do.
inline constexpr int kRulesVersion = 1;
inline constexpr int kMaxSize = 64;

// Up is +y.
struct Cell {
  int x = 0;
  int y = 0;

  bool operator==(const Cell&) const = default;
  Cell operator+(Cell offset) const { return {x + offset.x, y + offset.y}; }
};

inline int Manhattan(Cell a, Cell b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }
inline Cell LeftOf(Cell heading) { return {-heading.y, heading.x}; }
inline Cell RightOf(Cell heading) { return {heading.y, -heading.x}; }

// A prey that turns also advances.
enum PreyAction : uint8_t { kForward, kTurnLeft, kTurnRight, kRest };
enum PredatorAction : uint8_t { kStay, kUp, kDown, kLeft, kRight };
inline constexpr int kPreyActions = 4;
inline constexpr int kPredatorActions = 5;

// The config's reference describes these two.
struct Rules {
  int size = 0;
  int max_steps = 0;
  int foods = 0;
  int foods_to_win = 0;
  double food_spacing = 0;
  double food_distance = 0;
  double satiety = 0;
  double satiety_per_step = 0;
  double satiety_per_food = 0;
  double health = 0;
  double health_per_food = 0;
  int predators = 0;
  double predator_distance = 0;
  double predator_speed = 0;
  int detection_radius = 0;
  int damage_radius = 0;
  double damage = 0;
  // If it is above damage_radius, an Arena draws its own radius from the one to the other.
  int widest_damage_radius = 0;

  Cell Clamp(Cell cell) const;
};

struct Rewards {
  double step = 0;
  double approach = 0;
  double food = 0;
  double healing = 0;
  double first_visit = 0;
  double backtrack = 0;
  double wall = 0;
  double evasion = 0;
  double danger = 0;
  double damage = 0;
  double death = 0;
  double predator_kill = 0;
  double predator_near = 0;
  double predator_step = 0;
};

enum class Fate : uint8_t { kPlaying, kSuccess, kKilled, kStarved, kTimeout };

struct Prey {
  Cell cell;
  Cell heading = {0, 1};
  double satiety = 0;
  double health = 0;
  int foods = 0;
  int steps = 0;
  Fate fate = Fate::kPlaying;
  // Of its last step.
  Cell previous_cell;
  int action = kRest;
  double reward = 0;

  bool playing() const { return fate == Fate::kPlaying; }
};

struct Predator {
  Cell cell;
  int kills = 0;
  // Those that ended with a living prey in its detection radius.
  int near_steps = 0;
  // Of the last step.
  double reward = 0;
};

// Where everything starts.
struct Layout {
  std::vector<Cell> prey;
  std::vector<Cell> foods;
  std::vector<Cell> predators;
};

// One episode. `seed` decides where things appear; all else follows from the actions.
class Arena {
 public:
  // The grid must have more cells than there are prey, foods and predators.
  Arena(const Rules& rules, const Rewards& rewards, int prey, uint64_t seed);
  Arena(const Rules& rules, const Rewards& rewards, const Layout& layout, uint64_t seed);

  const Rules& rules() const { return rules_; }
  uint64_t seed() const { return seed_; }
  int step() const { return step_; }
  bool over() const { return living_.empty(); }
  // How many foods and predators have found no cell at the distances that the rules ask for.
  int misplaced() const { return misplaced_; }
  std::span<const Prey> prey() const { return prey_; }
  std::span<const Predator> predators() const { return predators_; }
  std::span<const Cell> foods() const { return foods_; }
  // Where the prey that are still playing are, in their order.
  std::span<const Cell> living() const { return living_; }

  // In a step, every living prey chooses, and then they move. Then each predator chooses and moves,
  // as often as its speed allows. This is whose turn it is, counting the prey and then the
  // predators.
  int mover() const { return mover_; }
  // Returns whether that ends the step.
  bool Act(int action);

 private:
  // What a step must remember of each prey that began it.
  struct Turn {
    int index = 0;
    int action = 0;
    int predator_distance = 0;
    bool hurt = false;
  };

  void AddPrey(Cell cell);
  bool Visit(int index);
  bool IsFree(Cell cell) const;
  Cell RandomCell();
  Cell Place(absl::FunctionRef<bool(Cell)> suits);
  Cell PlaceFood();
  int NearestPredator(Cell cell) const;
  int PredatorDistance(Cell cell) const;

  void Move(const Turn& turn);
  void Eat();
  void CheckDamage();
  int FirstPlayingPrey(int from) const;
  void MovePrey();
  void EndStep();
  void EndTurn(const Turn& turn);
  void ListLiving();

  Rules rules_;
  Rewards rewards_;
  uint64_t seed_;
  Rng rng_;
  int step_ = 0;
  int mover_ = 0;
  // How often the predators have yet to move in this step.
  int predator_rounds_ = 0;
  int misplaced_ = 0;
  std::vector<Prey> prey_;
  std::vector<Predator> predators_;
  std::vector<Cell> foods_;
  std::vector<Cell> living_;
  std::vector<bool> visited_;  // By prey, and then cell.
  std::vector<Turn> turns_;
};

// That of the first seed, from `seed` on in a fixed sequence, whose start keeps every distance in
// the rules. If the world is so tight that none is found, that of `seed`.
Arena ValidStart(const Rules& rules, const Rewards& rewards, int prey, uint64_t seed);

// The heuristic predator's move towards the nearest prey, if that is within `radius`.
std::optional<int> Pursue(Cell predator, std::span<const Cell> prey, int radius);

// Pursues, or else wanders.
int HeuristicAction(const Arena& arena, int predator, Rng& rng);

}  // namespace agon::predator_prey

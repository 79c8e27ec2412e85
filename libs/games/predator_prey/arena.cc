#include "games/predator_prey/arena.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace agon::predator_prey {
namespace {

constexpr int kPlacementTries = 100;
constexpr double kLeastFoodShare = 0.1;
// Decimal settings such as 0.8 a step should run out when their decimal sum does.
constexpr double kRounding = 1e-9;

constexpr std::array<Cell, kPredatorActions> kPredatorOffsets = {
    {{0, 0}, {0, 1}, {0, -1}, {-1, 0}, {1, 0}}};

int SquaredEuclidean(Cell a, Cell b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// INT_MAX if there are no others.
int Nearest(Cell cell, std::span<const Cell> others, int (*distance)(Cell, Cell)) {
  int least = INT_MAX;
  for (const Cell other : others) least = std::min(least, distance(cell, other));
  return least;
}

}  // namespace

Cell Rules::Clamp(Cell cell) const {
  return {std::clamp(cell.x, 0, size - 1), std::clamp(cell.y, 0, size - 1)};
}

Arena::Arena(const Rules& rules, const Rewards& rewards, const Layout& layout, uint64_t seed)
    : rules_(rules), rewards_(rewards), seed_(seed), rng_(seed), foods_(layout.foods) {
  if (const int span = rules.widest_damage_radius - rules.damage_radius; span > 0) {
    rules_.damage_radius +=
        static_cast<int>(Rng(DeriveSeed(seed, "damage radius")).Below(span + 1));
  }
  for (const Cell cell : layout.prey) AddPrey(cell);
  for (const Cell cell : layout.predators) predators_.push_back({cell});
}

Arena::Arena(const Rules& rules, const Rewards& rewards, int prey, uint64_t seed)
    : Arena(rules, rewards, Layout(), seed) {
  while (std::ssize(prey_) < prey) {
    const Cell cell = prey == 1 ? Cell{rules.size / 2, rules.size / 2} : RandomCell();
    if (IsFree(cell)) AddPrey(cell);
  }
  while (std::ssize(foods_) < rules.foods) foods_.push_back(PlaceFood());
  while (std::ssize(predators_) < rules.predators) {
    predators_.push_back({Place([&](Cell cell) {
      return Nearest(cell, living_, SquaredEuclidean) >
             rules.predator_distance * rules.predator_distance;
    })});
  }
}

bool Arena::Act(int action) {
  const auto first_predator = static_cast<int>(prey_.size());
  if (mover_ < first_predator) {
    turns_.push_back({mover_, action, PredatorDistance(prey_[mover_].cell)});
    mover_ = FirstPlayingPrey(mover_ + 1);
    if (mover_ < first_predator) return false;
    MovePrey();
  } else {
    Cell& cell = predators_[mover_ - first_predator].cell;
    cell = rules_.Clamp(cell + kPredatorOffsets[action]);
    if (++mover_ < first_predator + std::ssize(predators_)) return false;
    mover_ = first_predator;
    --predator_rounds_;
  }
  if (predator_rounds_ > 0) return false;
  EndStep();
  return true;
}

// The number of prey, if there is none.
int Arena::FirstPlayingPrey(int from) const {
  while (from < std::ssize(prey_) && !prey_[from].playing()) ++from;
  return from;
}

void Arena::MovePrey() {
  for (Predator& predator : predators_) predator.reward = rewards_.predator_step;
  for (const Turn& turn : turns_) Move(turn);
  ListLiving();
  Eat();
  CheckDamage();
  const auto moves_after = [&](int steps) {
    return static_cast<int>(std::floor(rules_.predator_speed * steps + kRounding));
  };
  predator_rounds_ = over() ? 0 : moves_after(step_ + 1) - moves_after(step_);
}

void Arena::EndStep() {
  CheckDamage();
  for (Predator& predator : predators_) {
    if (Nearest(predator.cell, living_, Manhattan) > rules_.detection_radius) continue;
    ++predator.near_steps;
    predator.reward += rewards_.predator_near;
  }
  ++step_;
  for (const Turn& turn : turns_) EndTurn(turn);
  ListLiving();
  turns_.clear();
  mover_ = FirstPlayingPrey(0);
}

void Arena::AddPrey(Cell cell) {
  prey_.push_back(
      {.cell = cell, .satiety = rules_.satiety, .health = rules_.health, .previous_cell = cell});
  living_.push_back(cell);
  visited_.resize(prey_.size() * rules_.size * rules_.size);
  Visit(static_cast<int>(prey_.size()) - 1);
}

// Whether the prey's cell is new to it.
bool Arena::Visit(int index) {
  const Cell cell = prey_[index].cell;
  auto seen = visited_[(index * rules_.size + cell.y) * rules_.size + cell.x];
  const bool first = !seen;
  seen = true;
  return first;
}

bool Arena::IsFree(Cell cell) const {
  return std::ranges::count(living_, cell) == 0 && std::ranges::count(foods_, cell) == 0 &&
         std::ranges::count(predators_, cell, &Predator::cell) == 0;
}

Cell Arena::RandomCell() {
  const auto index = static_cast<int>(rng_.Below(rules_.size * rules_.size));
  return {index % rules_.size, index / rules_.size};
}

Cell Arena::Place(absl::FunctionRef<bool(Cell)> suits) {
  for (int i = 0; i < kPlacementTries; ++i) {
    const Cell cell = RandomCell();
    if (suits(cell) && IsFree(cell)) return cell;
  }
  Cell farthest;
  int most = -1;
  for (int index = 0; index < rules_.size * rules_.size; ++index) {
    const Cell cell = {index % rules_.size, index / rules_.size};
    const int distance = Nearest(cell, living_, SquaredEuclidean);
    if (distance <= most || !IsFree(cell)) continue;
    most = distance;
    farthest = cell;
  }
  if (!suits(farthest)) ++misplaced_;
  return farthest;
}

Cell Arena::PlaceFood() {
  return Place([&](Cell cell) {
    return Nearest(cell, living_, SquaredEuclidean) >=
               rules_.food_distance * rules_.food_distance &&
           Nearest(cell, foods_, SquaredEuclidean) >= rules_.food_spacing * rules_.food_spacing;
  });
}

int Arena::NearestPredator(Cell cell) const {
  const auto nearest = std::ranges::min_element(
      predators_, {}, [&](const Predator& predator) { return Manhattan(cell, predator.cell); });
  return static_cast<int>(nearest - predators_.begin());
}

int Arena::PredatorDistance(Cell cell) const {
  return Manhattan(cell, predators_[NearestPredator(cell)].cell);
}

// A prey cannot run into its own two-cell trail, so no rule forbids it: one of those cells is
// behind it, and the other is two moves away.
void Arena::Move(const Turn& turn) {
  Prey& prey = prey_[turn.index];
  const Cell from = prey.cell;
  prey.action = turn.action;
  prey.reward = rewards_.step;
  if (turn.action != kRest) {
    Cell heading = prey.heading;
    if (turn.action == kTurnLeft) heading = LeftOf(heading);
    if (turn.action == kTurnRight) heading = RightOf(heading);
    prey.cell = rules_.Clamp(from + heading);
    if (prey.cell == from) {
      prey.reward += rewards_.wall;
    } else {
      prey.heading = heading;
    }
  }
  prey.reward += rewards_.approach *
                 (Nearest(from, foods_, Manhattan) - Nearest(prey.cell, foods_, Manhattan));
  if (Visit(turn.index)) prey.reward += rewards_.first_visit;
  if (step_ > 0 && prey.cell == prey.previous_cell) prey.reward += rewards_.backtrack;
  prey.previous_cell = from;
}

void Arena::Eat() {
  for (const Turn& turn : turns_) {
    Prey& prey = prey_[turn.index];
    if (std::erase(foods_, prey.cell) == 0) continue;
    foods_.push_back(PlaceFood());
    const double share_left = 1 - static_cast<double>(step_) / rules_.max_steps;
    prey.reward += rewards_.food * std::max(kLeastFoodShare, share_left);
    const double health = std::min(rules_.health, prey.health + rules_.health_per_food);
    if (health > prey.health) prey.reward += rewards_.healing;
    prey.health = health;
    prey.satiety = std::min(rules_.satiety, prey.satiety + rules_.satiety_per_food);
    if (++prey.foods == rules_.foods_to_win) prey.fate = Fate::kSuccess;
  }
}

void Arena::CheckDamage() {
  for (Turn& turn : turns_) {
    Prey& prey = prey_[turn.index];
    if (!prey.playing() || rules_.damage == 0) continue;
    Predator& nearest = predators_[NearestPredator(prey.cell)];
    if (Manhattan(prey.cell, nearest.cell) > rules_.damage_radius) continue;
    turn.hurt = true;
    prey.health -= rules_.damage;
    if (prey.health > kRounding * rules_.health) continue;
    prey.fate = Fate::kKilled;
    ++nearest.kills;
    nearest.reward += rewards_.predator_kill;
  }
  ListLiving();
}

void Arena::EndTurn(const Turn& turn) {
  Prey& prey = prey_[turn.index];
  prey.steps = step_;
  if (prey.fate == Fate::kSuccess) return;
  prey.satiety -= rules_.satiety_per_step;
  if (prey.playing() && prey.satiety <= kRounding * rules_.satiety) prey.fate = Fate::kStarved;
  if (const int distance = PredatorDistance(prey.cell); distance <= rules_.detection_radius) {
    prey.reward += rewards_.evasion * (distance - turn.predator_distance);
    if (distance <= 1) prey.reward += rewards_.danger;
  }
  if (turn.hurt) prey.reward += rewards_.damage;
  if (!prey.playing()) prey.reward += rewards_.death;
  if (prey.playing() && step_ == rules_.max_steps) prey.fate = Fate::kTimeout;
}

void Arena::ListLiving() {
  living_.clear();
  for (const Prey& prey : prey_) {
    if (prey.playing()) living_.push_back(prey.cell);
  }
}

Arena ValidStart(const Rules& rules, const Rewards& rewards, int prey, uint64_t seed) {
  constexpr int kMostStarts = 200;
  uint64_t tried = seed;
  for (int start = 0; start < kMostStarts; ++start, tried = Mix(tried + 1)) {
    Arena arena(rules, rewards, prey, tried);
    if (arena.misplaced() == 0) return arena;
  }
  return {rules, rewards, prey, seed};
}

std::optional<int> Pursue(Cell predator, std::span<const Cell> prey, int radius) {
  const auto nearest =
      std::ranges::min_element(prey, {}, [&](Cell cell) { return Manhattan(predator, cell); });
  if (nearest == prey.end() || Manhattan(predator, *nearest) > radius) return std::nullopt;
  const Cell gap = {nearest->x - predator.x, nearest->y - predator.y};
  if (gap == Cell{}) return kStay;
  if (std::abs(gap.x) >= std::abs(gap.y)) return gap.x > 0 ? kRight : kLeft;
  return gap.y > 0 ? kUp : kDown;
}

int HeuristicAction(const Arena& arena, int predator, Rng& rng) {
  const std::optional<int> pursuit =
      Pursue(arena.predators()[predator].cell, arena.living(), arena.rules().detection_radius);
  return pursuit ? *pursuit : kUp + static_cast<int>(rng.Below(4));
}

}  // namespace agon::predator_prey

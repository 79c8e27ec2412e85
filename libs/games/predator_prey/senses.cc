#include "games/predator_prey/senses.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace agon::predator_prey {
namespace {

constexpr double kFoodLength = 8;
constexpr double kScentLength = 10;
constexpr float kContrast = 50;
constexpr double kForgetting = 0.1;

// Several times as fast as std::tanh, and within 2e-7 of it.
float Squash(float x) { return 1 - 2 / (std::exp(2 * std::min(x, 20.0F)) + 1); }

// How a smell spreads from its sources.
class Field {
 public:
  explicit Field(double length) {
    for (int y = 0; y < kMaxSize; ++y) {
      for (int x = 0; x < kMaxSize; ++x) {
        strengths_[y][x] = static_cast<float>(std::exp(-std::hypot(x, y) / length));
      }
    }
  }

  template <typename Sources, typename CellOf>
  float Concentration(Cell at, const Sources& sources, CellOf cell_of) const {
    float sum = 0;
    for (const auto& source : sources) {
      const Cell cell = std::invoke(cell_of, source);
      sum += strengths_[std::abs(cell.y - at.y)][std::abs(cell.x - at.x)];
    }
    return Squash(sum);
  }

 private:
  std::array<std::array<float, kMaxSize>, kMaxSize> strengths_;
};

// A table of `function` over 0 to Size - 1.
template <size_t Size, typename Function>
std::array<float, Size> Tabulate(Function function) {
  std::array<float, Size> table;
  for (size_t i = 0; i < Size; ++i) table[i] = static_cast<float>(function(static_cast<double>(i)));
  return table;
}

// The angle from the x axis, in half turns.
float Bearing(Cell heading) { return heading.x < 0 ? 1 : 0.5F * static_cast<float>(heading.y); }

}  // namespace

std::array<float, kPreyInputs> PreySenses::Observe(const Arena& arena, int index) {
  static const Field kFoodField(kFoodLength);
  static const Field kScentField(kScentLength);
  const auto food = [&](Cell at) {
    return kFoodField.Concentration(at, arena.foods(), std::identity());
  };
  const auto scent = [&](Cell at) {
    return kScentField.Concentration(at, arena.predators(), &Predator::cell);
  };
  const Rules& rules = arena.rules();
  const Prey& prey = arena.prey()[index];
  const Cell at = prey.cell;
  const Cell left = rules.Clamp(at + LeftOf(prey.heading));
  const Cell right = rules.Clamp(at + RightOf(prey.heading));

  Sample now = {food(at), scent(at)};
  now[kMovedX] = static_cast<float>(at.x - prey.previous_cell.x);
  now[kMovedY] = static_cast<float>(at.y - prey.previous_cell.y);
  const Sample mean = Remember(now);
  const float entropy = step_ > 0 ? RememberAction(prey.action) : 0;
  ++step_;
  const bool on_border = std::min(at.x, at.y) == 0 || std::max(at.x, at.y) == rules.size - 1;
  const bool touched = std::ranges::any_of(arena.predators(), [&](const Predator& predator) {
    return Manhattan(at, predator.cell) <= rules.damage_radius;
  });
  return {now[kFood],
          Squash(kContrast * (food(right) - food(left))),
          Squash(kContrast * mean[kFoodChange]),
          static_cast<float>(on_border),
          static_cast<float>(touched),
          now[kScent],
          Squash(kContrast * (scent(right) - scent(left))),
          Squash(kContrast * mean[kScentChange]),
          static_cast<float>(prey.action != kRest),
          Bearing(prey.heading),
          mean[kFood],
          mean[kScent],
          mean[kFoodChange],
          mean[kScentChange],
          now[kMovedX] - mean[kMovedX],
          now[kMovedY] - mean[kMovedY],
          entropy / 2};
}

// Gives the weighted means. A change lies between two remembered samples, and has the newer one's
// weight, so the oldest sample has none.
PreySenses::Sample PreySenses::Remember(Sample now) {
  static const auto kWeights =
      Tabulate<kMemorySteps>([](double age) { return std::exp(-kForgetting * age); });
  const auto sample = [&](int age) -> Sample& { return samples_[(step_ - age) % kMemorySteps]; };
  if (step_ > 0) {
    now[kFoodChange] = now[kFood] - sample(1)[kFood];
    now[kScentChange] = now[kScent] - sample(1)[kScent];
  }
  sample(0) = now;

  const int oldest = std::min(step_, kMemorySteps - 1);
  Sample sums{};
  float weight = 0;
  for (int age = 0; age < oldest; ++age) {
    const Sample& past = sample(age);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += kWeights[age] * past[i];
    weight += kWeights[age];
  }
  Sample mean{};
  for (const Channel i : {kFoodChange, kScentChange}) mean[i] = oldest > 0 ? sums[i] / weight : 0;
  for (const Channel i : {kFood, kScent, kMovedX, kMovedY}) {
    mean[i] = (sums[i] + kWeights[oldest] * sample(oldest)[i]) / (weight + kWeights[oldest]);
  }
  return mean;
}

// Gives the entropy of the remembered actions, in bits.
float PreySenses::RememberAction(int action) {
  static const auto kTimesLog =
      Tabulate<kMemorySteps + 1>([](double n) { return n > 0 ? n * std::log2(n) : 0; });
  int& slot = actions_[step_ % kMemorySteps];
  if (step_ > kMemorySteps) --action_counts_[slot];
  slot = action;
  ++action_counts_[action];
  const int total = std::min(step_, kMemorySteps);
  float sum = kTimesLog[total];
  for (const int count : action_counts_) sum -= kTimesLog[count];
  return sum / static_cast<float>(total);
}

std::array<float, kPredatorInputs> ObserveAsPredator(const Rules& rules, Cell predator,
                                                     std::span<const Cell> prey, int step) {
  // Of two at the same distance, the earlier comes first.
  std::array<const Cell*, 2> nearest{};
  for (const Cell& cell : prey) {
    const auto beats = [&](const Cell* other) {
      return other == nullptr || Manhattan(predator, cell) < Manhattan(predator, *other);
    };
    if (beats(nearest[1])) nearest[1] = &cell;
    if (beats(nearest[0])) nearest = {&cell, nearest[0]};
  }
  const auto scaled = [&](int n) { return static_cast<float>(n) / static_cast<float>(rules.size); };
  const auto x = [&](int i) { return nearest[i] != nullptr ? scaled(nearest[i]->x) : 0; };
  const auto y = [&](int i) { return nearest[i] != nullptr ? scaled(nearest[i]->y) : 0; };
  return {scaled(predator.x),
          scaled(predator.y),
          x(0),
          y(0),
          static_cast<float>(nearest[0] != nullptr),
          x(1),
          y(1),
          static_cast<float>(nearest[1] != nullptr),
          scaled(rules.detection_radius),
          scaled(rules.damage_radius),
          static_cast<float>(step) / static_cast<float>(rules.max_steps)};
}

}  // namespace agon::predator_prey

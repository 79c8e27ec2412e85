#include "play/arena_play.h"

#include <algorithm>

#include "games/predator_prey/senses.h"
#include "math/softmax.h"

namespace agon {
namespace {

class Frozen final : public Mind {
 public:
  explicit Frozen(const Brain& brain) : brain_(brain) {}

  int Act(std::span<const float> observation, Rng& rng) override {
    std::array<float, kMostBrainActions> buffer;
    const std::span outputs(buffer.data(), brain_.shape->actions);
    brain_.Forward(observation, memory_, outputs);
    if (brain_.shape->side == kPredator) {
      return static_cast<int>(std::ranges::max_element(outputs) - outputs.begin());
    }
    Softmax(outputs);
    return static_cast<int>(rng.Weighted(outputs));
  }

 private:
  BrainMemory memory_{};
  const Brain& brain_;
};

class Uniform final : public Mind {
 public:
  explicit Uniform(int actions) : actions_(actions) {}

  int Act(std::span<const float> /*observation*/, Rng& rng) override {
    return static_cast<int>(rng.Below(actions_));
  }

 private:
  int actions_;
};

std::vector<Rng> Streams(uint64_t seed, Side side, size_t slots) {
  std::vector<Rng> streams;
  streams.reserve(slots);
  for (size_t i = 0; i < slots; ++i) streams.emplace_back(DeriveSeed(seed, NameOf(side), i));
  return streams;
}

}  // namespace

std::unique_ptr<Mind> FrozenMind(const Brain& brain) { return std::make_unique<Frozen>(brain); }

std::unique_ptr<Mind> UniformMind(Side side) {
  return std::make_unique<Uniform>(BrainShape::Of(side, false).actions);
}

void PlayOut(predator_prey::Arena& arena, const Minds& prey, const Minds& predators, uint64_t seed,
             ArenaWatcher* watcher) {
  std::vector<predator_prey::PreySenses> senses(prey.size());
  std::vector<Rng> prey_luck = Streams(seed, kPrey, prey.size());
  std::vector<Rng> predator_luck = Streams(seed, kPredator, predators.size());
  const auto watched = [&](int action) {
    if (watcher != nullptr) watcher->OnAction(action);
    return action;
  };
  const auto prey_action = [&](int i) {
    return watched(prey[i]->Act(senses[i].Observe(arena, i), prey_luck[i]));
  };
  const auto predator_action = [&](int i) {
    if (predators[i] == nullptr) return watched(HeuristicAction(arena, i, predator_luck[i]));
    return watched(predators[i]->Act(
        ObserveAsPredator(arena.rules(), arena.predators()[i].cell, arena.living(), arena.step()),
        predator_luck[i]));
  };
  while (!arena.over()) {
    arena.Step(prey_action, predator_action);
    for (size_t i = 0; i < prey.size(); ++i) {
      const predator_prey::Prey& body = arena.prey()[i];
      if (body.steps == arena.step()) prey[i]->Reward(body.reward, !body.playing());
    }
    for (size_t i = 0; i < predators.size(); ++i) {
      if (predators[i] != nullptr) predators[i]->Reward(arena.predators()[i].reward, arena.over());
    }
    if (watcher != nullptr) watcher->OnStep(arena);
  }
}

}  // namespace agon

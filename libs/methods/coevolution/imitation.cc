#include "methods/coevolution/imitation.h"

#include <algorithm>
#include <cmath>

#include "games/predator_prey/senses.h"
#include "learn/small_trainer.h"
#include "math/softmax.h"
#include "methods/coevolution/brain_file.h"

namespace agon::coevolution {
namespace {

using predator_prey::Cell;

constexpr double kLearningRate = 1e-3;
// A batch is sequences of unrelated states, so that a recurrent brain learns to ignore its memory.
constexpr int kSequences = 4;
constexpr int kSequenceSteps = 16;
constexpr int kHeldOutSequences = 256;
constexpr int kBatchesPerCheck = 50;

struct Lesson {
  SequenceBatch batch;
  std::vector<int> actions;
};

Lesson MakeLesson(predator_prey::Rules rules, const BrainShape& shape, int sequences, Rng& rng) {
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(rng.Below(most - least + 1));
  };
  const auto anywhere = [&] {
    return Cell{between(0, rules.size - 1), between(0, rules.size - 1)};
  };
  Lesson lesson;
  lesson.batch.widths.assign(kSequenceSteps, sequences);
  lesson.batch.hidden_states.resize(static_cast<size_t>(sequences) * shape.layout->hidden_size());
  std::vector<Cell> prey;
  while (std::ssize(lesson.actions) < sequences * kSequenceSteps) {
    const Cell predator = anywhere();
    prey.resize(between(0, 3));
    std::ranges::generate(prey, anywhere);
    rules.detection_radius = between(2, 9);
    rules.damage_radius = between(0, 2);
    const std::optional<int> action = Pursue(predator, prey, rules.detection_radius);
    if (!action) continue;
    lesson.actions.push_back(*action);
    const auto observation =
        ObserveAsPredator(rules, predator, prey, between(0, rules.max_steps - 1));
    lesson.batch.observations.Append({observation});
  }
  return lesson;
}

template <typename Float>
std::span<Float> Row(std::span<Float> logits, size_t row) {
  return logits.subspan(row * predator_prey::kPredatorActions, predator_prey::kPredatorActions);
}

// A step down the mean cross-entropy.
void Study(const Lesson& lesson, SmallTrainer& trainer) {
  trainer.Forward(lesson.batch);
  const std::span<float> gradients = trainer.GradientOf(kPolicyOutput);
  for (size_t i = 0; i < lesson.actions.size(); ++i) {
    // It is the policy, less 1 for the right action.
    const std::span<float> row = Row(gradients, i);
    std::ranges::copy(Row(trainer.output(kPolicyOutput), i), row.begin());
    Softmax(row);
    row[lesson.actions[i]] -= 1;
    for (float& gradient : row) gradient /= static_cast<float>(lesson.actions.size());
  }
  trainer.Learn(lesson.batch, {.learning_rate = kLearningRate, .max_gradient_norm = INFINITY});
}

double Agreement(const Lesson& lesson, SmallTrainer& trainer) {
  trainer.Forward(lesson.batch);
  const std::span<const float> logits = trainer.output(kPolicyOutput);
  double agreed = 0;
  for (size_t i = 0; i < lesson.actions.size(); ++i) {
    const std::span<const float> row = Row(logits, i);
    agreed += std::ranges::max_element(row) - row.begin() == lesson.actions[i] ? 1 : 0;
  }
  return agreed / static_cast<double>(lesson.actions.size());
}

}  // namespace

Imitation ImitateHeuristic(const BrainShape& shape, const predator_prey::Rules& rules,
                           double agreement, int max_batches, uint64_t seed,
                           const std::stop_token& stop) {
  const FlushDenormals flush;
  LearnedState state{Brain::Untrained(shape, DeriveSeed(seed, "weights"))};
  const std::unique_ptr<SmallTrainer> trainer = MakeKernelTrainer(state.brain, state.adam);
  Rng rng(DeriveSeed(seed, "states"));
  const Lesson held_out = MakeLesson(rules, shape, kHeldOutSequences, rng);
  Imitation result;
  do {
    const int end = std::min(max_batches, result.batches + kBatchesPerCheck);
    for (; result.batches < end; ++result.batches) {
      Study(MakeLesson(rules, shape, kSequences, rng), *trainer);
    }
    result.agreement = Agreement(held_out, *trainer);
  } while (result.agreement < agreement && result.batches < max_batches && !stop.stop_requested());
  result.brain = state.brain;
  return result;
}

}  // namespace agon::coevolution

#pragma once

#include <vector>

#include "agon/v1/alphazero.pb.h"
#include "schedule/plan.h"

namespace agon::alphazero {

// The first stage makes a model. Each later one plays generation g, trains on generation g - 1, and
// evaluates the model that is playing, as far as each of those is due. So generation g is played by
// the model trained through g - 2, and a pass ends by training alone and then evaluating alone.
// Training that outlasts its task goes on in stages of its own.
std::vector<v1::TaskSpec> StageTasks(const Trial& trial, const v1::AlphaZeroState& state);

// The next stage's self-play, as Plan::EarlyTasks, once its model is known. `trained` is the result
// of this stage's training, if it has one yet.
std::vector<v1::TaskSpec> NextSelfPlay(const Trial& trial, const v1::AlphaZeroState& state,
                                       const v1::PublishedModel* trained);

// The step that a training task has reached.
inline int64_t EndStep(const v1::TrainTask& task, const v1::PublishedModel& result) {
  return result.has_early_end_step() ? result.early_end_step() : task.end_step();
}

// With a retry's, once that has begun.
int64_t TotalGenerations(const Trial& trial, const v1::AlphaZeroState& state);

// Where the next training task begins: at the last one's carry, or else at the latest model.
v1::AlphaZeroState::Carry TrainingCarry(const v1::AlphaZeroState& state);

// Whether StageTasks would give none.
bool IsComplete(const Trial& trial, const v1::AlphaZeroState& state);

// Whether the evaluation of latest is the last word on which model is best. If so, latest need not
// be stronger to be promoted, but only no weaker.
bool IsDecidingMatch(const Trial& trial, const v1::AlphaZeroState& state);

}  // namespace agon::alphazero

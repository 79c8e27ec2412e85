#pragma once

#include <vector>

#include "learn/action_masks.h"
#include "learn/small_trainer.h"

// Double Q-learning (van Hasselt and others, 2016), for networks with the output `action_values`.

namespace agon {

// Stretches of one player's experience, all of one length, which may cross episodes.
struct QSequences {
  struct Step {
    int action = 0;
    float reward = 0;
    bool last = false;
  };

  // What came just before. It only warms the GRU up, and is empty without one.
  SequenceBatch burn_in;
  // Its hidden states are left to the learner. Its last time only supplies targets.
  SequenceBatch batch;
  // These two have a row for each of the batch's.
  std::vector<Step> steps;
  ActionMasks masks;
};

// Takes one gradient step on `online`, and returns the mean squared error before it. Both trainers'
// networks have `layout`.
double LearnActionValues(QSequences sequences, const SmallLayout& layout, double gamma,
                         const AdamOptions& adam, SmallTrainer& online, SmallTrainer& target);

}  // namespace agon

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "agon/game.h"

namespace agon {

// Which actions were legal, in a row of steps. It takes no memory while all of them were.
class ActionMasks {
 public:
  // `legal` is ascending.
  void Append(std::span<const Action> legal, int actions) {
    if (std::ssize(legal) < actions) {
      illegal_.resize(size_t{1} * rows_ * actions);
      illegal_.resize(illegal_.size() + actions, true);
      for (const Action action : legal) illegal_[size_t{1} * rows_ * actions + action] = false;
    }
    ++rows_;
  }

  void DropFirst(int rows, int actions) {
    const ptrdiff_t dropped = std::min(ptrdiff_t{rows} * actions, std::ssize(illegal_));
    illegal_.erase(illegal_.begin(), illegal_.begin() + dropped);
    rows_ -= rows;
  }

  // Gives the illegal ones of a step's logits, or action values, no chance of being chosen.
  void Apply(int row, std::span<float> outputs) const {
    constexpr float kNever = -1e30F;
    const size_t first = row * outputs.size();
    for (size_t i = 0; i < outputs.size() && first < illegal_.size(); ++i) {
      if (illegal_[first + i]) outputs[i] = kNever;
    }
  }

 private:
  // It ends with the last step that had an illegal action.
  std::vector<bool> illegal_;
  int rows_ = 0;
};

}  // namespace agon

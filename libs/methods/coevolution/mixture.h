#pragma once

#include <memory>
#include <vector>

#include "methods/coevolution/brain.h"
#include "play/policy.h"

namespace agon::coevolution {

// It never learns. `brain` must outlive it.
std::unique_ptr<Policy> FrozenPolicy(const Brain& brain);

// A frozen side. Each of its players draws one of the brains for a whole episode. Most have only
// one.
struct Mixture {
  static Mixture Of(Brain brain) { return {{std::move(brain)}, {1}}; }

  // The likeliest first. They have one shape.
  std::vector<Brain> brains;
  std::vector<float> weights;

  // The mixture must outlive it.
  std::unique_ptr<Policy> NewPolicy() const;
};

}  // namespace agon::coevolution

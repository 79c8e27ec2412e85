#include "methods/coevolution/mixture.h"

#include "play/network_policy.h"

namespace agon::coevolution {
namespace {

class MixturePolicy final : public Policy {
 public:
  explicit MixturePolicy(const Mixture& mixture) : mixture_(mixture) {}

  Action Act(Turn& turn) override {
    if (drawn_ == nullptr) {
      drawn_ = FrozenPolicy(mixture_.brains[turn.rng().Weighted(mixture_.weights)]);
    }
    return drawn_->Act(turn);
  }

 private:
  const Mixture& mixture_;
  std::unique_ptr<Policy> drawn_;
};

}  // namespace

std::unique_ptr<Policy> FrozenPolicy(const Brain& brain) {
  return std::make_unique<NetworkPolicy>(
      Strategy{.network = &brain, .greedy = brain.shape.greedy()});
}

std::unique_ptr<Policy> Mixture::NewPolicy() const {
  if (brains.size() == 1) return FrozenPolicy(brains[0]);
  return std::make_unique<MixturePolicy>(*this);
}

}  // namespace agon::coevolution

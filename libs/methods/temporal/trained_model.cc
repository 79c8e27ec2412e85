#include "methods/temporal/trained_model.h"

#include "methods/temporal/strategies.h"

namespace agon::temporal {
namespace {

class TrainedProfile final : public TrainedModel {
 public:
  TrainedProfile(const Setup& setup, Profile profile)
      : environment_(EnvironmentOf(setup.name, setup.game, setup.scored)),
        profile_(std::move(profile)) {}

  const Environment& environment() const override { return *environment_; }
  std::unique_ptr<Contestant> Enter(int /*simulations*/) const override {
    return ContestantOf([strategies = StrategiesOf(&profile_)](int seat) {
      return std::make_unique<NetworkPolicy>(strategies[seat]);
    });
  }

  absl::StatusOr<PolicyTable> ToTable(const TabularGame& game,
                                      const std::stop_token& stop) const override {
    if (profile_.shape.recurrent) return absl::ResourceExhaustedError("the agents are recurrent");
    const Strategies strategies = StrategiesOf(&profile_);
    std::vector<NetworkPolicy> policies(strategies.begin(), strategies.end());
    const auto weigh = [&](const Decision& decision, std::span<double> weights) {
      std::ranges::copy(
          policies[decision.player].Probabilities({.features = decision.features}, decision.legal),
          weights.begin());
    };
    return Tabulate(game, weigh, stop);
  }

 private:
  std::unique_ptr<Environment> environment_;
  Profile profile_;
};

}  // namespace

std::unique_ptr<TrainedModel> AsTrainedModel(const Setup& setup, Profile profile) {
  return std::make_unique<TrainedProfile>(setup, std::move(profile));
}

}  // namespace agon::temporal

#include "methods/temporal/trained_model.h"

#include "base/sha256.h"
#include "methods/temporal/world_episode.h"

namespace agon::temporal {
namespace {

EnvironmentInfo InfoOf(const Setup& setup) {
  const TemporalGame& game = setup.game;
  std::string monitors;
  for (const Objective& objective : game.objectives()) monitors += objective.monitor.Hash();
  const auto [least, most] = game.ReturnRange(setup.scored);
  return {.name = absl::StrCat(setup.name, " for ",
                               setup.scored == Payment::kShaped ? "payoffs" : "satisfaction",
                               ", with horizon ", game.horizon(), " and objectives ",
                               Sha256::Of(monitors).substr(0, 8)),
          .seats = game.agents(),
          .payoffs = {least, most}};
}

class WorldEnvironment final : public Environment {
 public:
  explicit WorldEnvironment(const Setup& setup)
      : Environment(InfoOf(setup)), game_(setup.game), scored_(setup.scored) {}

  std::vector<std::unique_ptr<Episode>> StartAlike(int count, int /*opening_moves*/,
                                                   uint64_t seed) const override {
    std::vector<std::unique_ptr<Episode>> episodes(count);
    for (std::unique_ptr<Episode>& episode : episodes) {
      episode = std::make_unique<WorldEpisode>(game_, scored_, game_.Start(seed));
    }
    return episodes;
  }

 private:
  TemporalGame game_;
  Payment scored_;
};

class TrainedProfile final : public TrainedModel {
 public:
  TrainedProfile(const Setup& setup, Profile profile)
      : environment_(setup), profile_(std::move(profile)) {}

  const Environment& environment() const override { return environment_; }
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
  WorldEnvironment environment_;
  Profile profile_;
};

}  // namespace

std::unique_ptr<TrainedModel> AsTrainedModel(const Setup& setup, Profile profile) {
  return std::make_unique<TrainedProfile>(setup, std::move(profile));
}

}  // namespace agon::temporal

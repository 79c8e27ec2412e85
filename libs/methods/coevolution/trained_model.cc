#include "methods/coevolution/trained_model.h"

#include "base/sha256.h"
#include "methods/coevolution/arena_episode.h"

namespace agon::coevolution {
namespace {

class ArenaEnvironment final : public Environment {
 public:
  explicit ArenaEnvironment(const v1::ArenaConfig& world)
      : Environment({.name = absl::StrCat(kPredatorPreyGame, " in world ",
                                          Sha256::Of(world.SerializeAsString()).substr(0, 8)),
                     .seats = static_cast<int>(kSides.size()),
                     .payoffs = {0, 1}}),
        rules_(RulesOf(world)) {}

  std::vector<std::unique_ptr<Episode>> StartAlike(int count, int /*opening_moves*/,
                                                   uint64_t seed) const override {
    const predator_prey::Arena start = predator_prey::ValidStart(rules_, {}, /*prey=*/1, seed);
    std::vector<std::unique_ptr<Episode>> episodes(count);
    for (std::unique_ptr<Episode>& episode : episodes) {
      episode = std::make_unique<ArenaEpisode>(start);
    }
    return episodes;
  }

 private:
  predator_prey::Rules rules_;
};

class BrainContestant final : public Contestant {
 public:
  explicit BrainContestant(const BrainFile& file) : file_(file) {}

  std::unique_ptr<Policy> NewPolicy(int seat) override {
    const std::optional<LearnedState>& state = file_.sides[seat];
    return state ? FrozenPolicy(state->brain) : HeuristicPredator();
  }

 private:
  const BrainFile& file_;
};

class TrainedBrains final : public TrainedModel {
 public:
  TrainedBrains(const Config& config, BrainFile file)
      : environment_(config.world()), file_(std::move(file)) {}

  const Environment& environment() const override { return environment_; }
  std::unique_ptr<Contestant> Enter(int /*simulations*/) const override {
    return std::make_unique<BrainContestant>(file_);
  }

 private:
  ArenaEnvironment environment_;
  BrainFile file_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrainedModel>> AsTrainedModel(const Config& config, BrainFile file) {
  AGON_RETURN_IF_ERROR(CheckHoldsEverySide(config, file));
  return std::make_unique<TrainedBrains>(config, std::move(file));
}

}  // namespace agon::coevolution

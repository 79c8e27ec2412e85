// Trained models, as players.

#include <map>

#include "base/mutex.h"
#include "client/model_source.h"
#include "games/chance.h"
#include "games/moves.h"
#include "play/engine.h"
#include "python/native/calls.h"
#include "python/native/games.h"
#include "search/search_memory.h"

namespace agon::python {
namespace {

// A turn that no episode of Agon's has led to.
class GivenTurn final : public Turn {
 public:
  GivenTurn(const BoundState& bound, Rng& rng)
      : bound_(&bound), player_(bound.state->mover()), rng_(rng) {
    bound.state->LegalActions(legal_);
  }
  GivenTurn(Player player, std::vector<Action> legal, Features features, Rng& rng)
      : player_(player), legal_(std::move(legal)), features_(std::move(features)), rng_(rng) {}

  Player player() const override { return player_; }
  std::span<const Action> LegalActions() override { return legal_; }
  const State* position() const override {
    return bound_ == nullptr ? nullptr : bound_->state.get();
  }
  std::vector<Action> History() const override {
    return bound_->history.value_or(std::vector<Action>());
  }
  Rng& rng() override { return rng_; }

  Observation Observe() override {
    if (bound_ == nullptr) return {.features = features_};
    std::vector<uint8_t> encoding(bound_->game->info().encoding_size());
    bound_->state->Encode(encoding);
    values_.assign(encoding.begin(), encoding.end());
    return {.values = values_};
  }

 private:
  const BoundState* bound_ = nullptr;
  Player player_;
  std::vector<Action> legal_;
  Features features_;
  std::vector<float> values_;
  Rng& rng_;
};

class BoundPlayer {
 public:
  BoundPlayer(std::shared_ptr<const TrainedModel> model, int threads, uint64_t seed)
      : model_(std::move(model)), rng_(seed) {
    if (const BoardModel* searching = model_->board_model()) {
      engine_ = std::make_unique<Engine>(*searching, searching->precision(), Effort(), threads);
    } else {
      contestant_ = model_->Enter(/*simulations=*/0);
    }
  }

  // None for a world's model.
  std::optional<BoundGame> game() const {
    const Game* rules = model_->environment().game();
    return rules == nullptr ? std::nullopt : std::optional(BoundGame{{model_, rules}});
  }

  // `state` is of game(), or of another with the same spec.
  absl::StatusOr<Json> Think(const BoundState& bound, const Effort& effort) {
    const std::string& own = model_->environment().info().name;
    if (bound.game->info().spec != own) {
      return absl::InvalidArgumentError(
          absl::StrCat("it plays ", own, ", not ", bound.game->info().spec));
    }
    if (bound.state->outcome()) return absl::InvalidArgumentError("the game is over");
    if (ChanceMoves(*bound.state)) return absl::InvalidArgumentError("chance moves next");
    const MutexLock lock(mutex_);
    if (engine_ != nullptr) return Search(bound, effort);
    GivenTurn turn(bound, rng_);
    return Json{{"move", PolicyOf(turn.player()).Act(turn)}};
  }

  // In a world. The observation has the size that the model's world gives it.
  absl::StatusOr<Action> Act(Player agent, std::span<const float> observation,
                             std::vector<Action> legal) {
    Features features;
    for (int index = 0; index < std::ssize(observation); ++index) {
      if (observation[index] != 0) features.push_back({index, observation[index]});
    }
    const MutexLock lock(mutex_);
    GivenTurn turn(agent, std::move(legal), std::move(features), rng_);
    return PolicyOf(agent).Act(turn);
  }

  absl::Status Forget() {
    const MutexLock lock(mutex_);
    policies_.clear();
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Json> Search(const BoundState& bound, const Effort& effort)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (effort.simulations && !effort.seconds) {
      AGON_RETURN_IF_ERROR(SearchMemory(engine_->game(), *effort.simulations).status());
    }
    searched_game_ = bound.game;
    engine_->set_effort(effort);
    const Analysis analysis = engine_->Analyze(*bound.state);
    return Json{{"move", analysis.best},     {"value", engine_->ExpectedReturn(analysis.value)},
                {"proven", analysis.proven}, {"actions", analysis.actions},
                {"policy", analysis.policy}, {"visits", analysis.visits},
                {"pv", analysis.variation}};
  }

  Policy& PolicyOf(Player seat) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    std::unique_ptr<Policy>& policy = policies_[seat];
    if (policy == nullptr) policy = contestant_->NewPolicy(seat);
    return *policy;
  }

  const std::shared_ptr<const TrainedModel> model_;
  Mutex mutex_;
  Rng rng_ ABSL_GUARDED_BY(mutex_);
  // The engine keeps copies of the last state, whose game must outlive them.
  std::shared_ptr<const Game> searched_game_ ABSL_GUARDED_BY(mutex_);
  // A model has an engine if it searches, and otherwise a policy for each seat.
  std::unique_ptr<Engine> engine_ ABSL_PT_GUARDED_BY(mutex_);
  std::unique_ptr<Contestant> contestant_ ABSL_PT_GUARDED_BY(mutex_);
  std::map<Player, std::unique_ptr<Policy>> policies_ ABSL_GUARDED_BY(mutex_);
};

std::shared_ptr<BoundPlayer> LoadPlayer(const ClientOptions& client, const std::string& model,
                                        const std::string& game, int threads, uint64_t seed) {
  return WithoutGil([&]() -> absl::StatusOr<std::shared_ptr<BoundPlayer>> {
    AGON_ASSIGN_OR_RETURN(auto trained, LoadTrainedModel(client, model, game));
    return std::make_shared<BoundPlayer>(std::move(trained), threads, seed);
  });
}

// The world that a model of a run plays in.
BoundWorld WorldOfModel(const ClientOptions& client, const std::string& model) {
  return WithoutGil([&]() -> absl::StatusOr<BoundWorld> {
    AGON_ASSIGN_OR_RETURN(const ModelSource source, ReadModel(client, model));
    if (!source.of_run || !source.of_run->config.has_temporal()) {
      return absl::InvalidArgumentError(model + ": its game is not open to Python");
    }
    AGON_ASSIGN_OR_RETURN(temporal::Setup setup,
                          temporal::MakeSetup(source.of_run->config.temporal()));
    return BoundWorld{std::move(setup)};
  });
}

}  // namespace

void BindPlayers(nb::module_& module) {
  nb::class_<BoundPlayer>(module, "Player")
      .def("game", &BoundPlayer::game)
      .def(
          "think",
          [](BoundPlayer& player, const BoundState& state, std::optional<int> simulations,
             std::optional<double> seconds) {
            return ToPython(
                WithoutGil([&] { return player.Think(state, {simulations, seconds}); }));
          },
          nb::arg("state"), nb::arg("simulations").none(), nb::arg("seconds").none())
      .def("act",
           [](BoundPlayer& player, Player agent, const std::vector<float>& observation,
              const std::vector<Action>& legal) {
             return WithoutGil([&] { return player.Act(agent, observation, legal); });
           })
      .def("forget", [](BoundPlayer& player) { WithoutGil([&] { return player.Forget(); }); });
  module.def("load_player", LoadPlayer);
  module.def("world_of_model", WorldOfModel);
}

}  // namespace agon::python

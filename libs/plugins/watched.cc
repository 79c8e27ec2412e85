#include "plugins/watched.h"

#include "base/watchdog.h"

namespace agon {
namespace {

class WatchedState final : public State {
 public:
  WatchedState(std::unique_ptr<State> inner, const char* plugin)
      : State(*inner), inner_(std::move(inner)), plugin_(plugin) {}

  std::unique_ptr<State> Clone() const override {
    const WatchedCall call(plugin_);
    return std::make_unique<WatchedState>(inner_->Clone(), plugin_);
  }

  void CopyFrom(const State& other) override {
    const WatchedCall call(plugin_);
    inner_->CopyFrom(*static_cast<const WatchedState&>(other).inner_);
    State::operator=(*inner_);
  }

  PerPlayer<double> Returns() const override {
    const WatchedCall call(plugin_);
    return inner_->Returns();
  }
  PerPlayer<float> AllScores() const override {
    const WatchedCall call(plugin_);
    return inner_->AllScores();
  }
  void Owners(std::span<Player> owners) const override {
    const WatchedCall call(plugin_);
    inner_->Owners(owners);
  }
  std::string Observation(Player player) const override {
    const WatchedCall call(plugin_);
    return inner_->Observation(player);
  }
  std::string InformationState(Player player) const override {
    const WatchedCall call(plugin_);
    return inner_->InformationState(player);
  }
  double ChanceWeight(Action action) const override {
    const WatchedCall call(plugin_);
    return inner_->ChanceWeight(action);
  }
  std::array<float, 2> Scores() const override {
    const WatchedCall call(plugin_);
    return inner_->Scores();
  }

  std::string ToString() const override {
    const WatchedCall call(plugin_);
    return inner_->ToString();
  }

  Player mover() const override {
    const WatchedCall call(plugin_);
    return inner_->mover();
  }

  void LegalActions(std::vector<Action>& actions) const override {
    const WatchedCall call(plugin_);
    inner_->LegalActions(actions);
  }

  Action RandomAction(Rng& rng) const override {
    const WatchedCall call(plugin_);
    return inner_->RandomAction(rng);
  }

  bool HasWinningAction() const override {
    const WatchedCall call(plugin_);
    return inner_->HasWinningAction();
  }

  void Encode(std::span<uint8_t> encoding) const override {
    const WatchedCall call(plugin_);
    inner_->Encode(encoding);
  }

  uint64_t Hash() const override {
    const WatchedCall call(plugin_);
    return inner_->Hash();
  }

 private:
  void Apply(Action action) override {
    const WatchedCall call(plugin_);
    inner_->Play(action);
  }

  std::optional<Outcome> OutcomeByRules() const override {
    const WatchedCall call(plugin_);
    return inner_->outcome();
  }

  const std::unique_ptr<State> inner_;
  const char* const plugin_;
};

class WatchedGame final : public Game {
 public:
  WatchedGame(std::unique_ptr<Game> inner, const char* plugin)
      : Game(inner->info()), inner_(std::move(inner)), plugin_(plugin) {}

  std::unique_ptr<State> NewState() const override {
    const WatchedCall call(plugin_);
    return std::make_unique<WatchedState>(inner_->NewState(), plugin_);
  }

  std::string ActionName(Action action) const override {
    const WatchedCall call(plugin_);
    return inner_->ActionName(action);
  }

 private:
  const std::unique_ptr<Game> inner_;
  const char* const plugin_;
};

class WatchedWorld final : public World {
 public:
  WatchedWorld(std::unique_ptr<World> inner, const char* plugin)
      : World(inner->info()), inner_(std::move(inner)), plugin_(plugin) {}

  size_t state_size() const override { return inner_->state_size(); }

  void Reset(char* state, Chance& chance) const override {
    const WatchedCall call(plugin_);
    inner_->Reset(state, chance);
  }

  bool Allows(const char* state, int agent, int action) const override {
    const WatchedCall call(plugin_);
    return inner_->Allows(state, agent, action);
  }
  int Slip(const char* state, int agent, int action, Chance& chance) const override {
    const WatchedCall call(plugin_);
    return inner_->Slip(state, agent, action, chance);
  }

  Effects Step(char* state, std::span<const int> actions, Chance& chance) const override {
    const WatchedCall call(plugin_);
    return inner_->Step(state, actions, chance);
  }

  void Observe(const char* state, int agent, Features& features) const override {
    const WatchedCall call(plugin_);
    inner_->Observe(state, agent, features);
  }

  std::string ToString(const char* state) const override {
    const WatchedCall call(plugin_);
    return inner_->ToString(state);
  }

  std::pair<double, double> ReturnRange(int horizon) const override {
    const WatchedCall call(plugin_);
    return inner_->ReturnRange(horizon);
  }

 private:
  const std::unique_ptr<World> inner_;
  const char* const plugin_;
};

}  // namespace

std::unique_ptr<Game> Watched(std::unique_ptr<Game> game, const char* plugin) {
  return std::make_unique<WatchedGame>(std::move(game), plugin);
}

std::unique_ptr<World> Watched(std::unique_ptr<World> world, const char* plugin) {
  return std::make_unique<WatchedWorld>(std::move(world), plugin);
}

}  // namespace agon

#include "agon/trained_player.h"

#include <stdexcept>

#include "base/files.h"
#include "games/moves.h"
#include "play/engine.h"
#include "plugins/loader.h"
#include "search/search.h"
#include "search/search_memory.h"
#include "search/searchable.h"

namespace agon {
namespace {

void ThrowIfError(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  ThrowIfError(result.status());
  return *std::move(result);
}

}  // namespace

struct TrainedPlayer::Impl {
  explicit Impl(const BoardModel& model) : engine(model, model.precision(), Effort()) {}

  Engine engine;
};

void TrainedPlayer::LoadPlugins(const Path& folder) { ThrowIfError(agon::LoadPlugins(folder)); }

TrainedPlayer::TrainedPlayer(const Path& checkpoint)
    : impl_(std::make_unique<Impl>(
          ValueOrThrow(Annotate(ParseBoardModel(ValueOrThrow(ReadFile(checkpoint, kMaxModelBytes))),
                                checkpoint.native())))) {}

TrainedPlayer::TrainedPlayer(TrainedPlayer&& other) noexcept = default;
TrainedPlayer& TrainedPlayer::operator=(TrainedPlayer&& other) noexcept = default;
TrainedPlayer::~TrainedPlayer() = default;

const Game& TrainedPlayer::game() const { return impl_->engine.game(); }

std::unique_ptr<State> TrainedPlayer::Replay(std::string_view moves) const {
  return ValueOrThrow(ReplayMoves(game(), moves));
}

TrainedPlayer::Choice TrainedPlayer::Think(const State& state, int simulations) {
  ThrowIfError(CheckPlayerMoves(state));
  ThrowIfError(Require(simulations >= 0, "simulations must not be negative"));
  ThrowIfError(SearchMemory(game(), simulations).status());
  Engine& engine = impl_->engine;
  engine.set_effort({.simulations = simulations});
  const Analysis result = engine.Analyze(state);
  const double expected_return = engine.ExpectedReturn(result.value);
  return {result.best, static_cast<float>(expected_return), result.proven};
}

}  // namespace agon

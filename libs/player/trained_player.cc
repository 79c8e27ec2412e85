#include "agon/trained_player.h"

#include <stdexcept>

#include "base/files.h"
#include "games/moves.h"
#include "nn/cpu/cpu_network.h"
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
  explicit Impl(const Checkpoint& model)
      : game(model.game), network(model), search(model.SearchWith(0)) {}

  std::shared_ptr<const Game> game;
  CpuNetwork network;
  SearchOptions search;
};

void TrainedPlayer::LoadPlugins(const Path& folder) { ThrowIfError(agon::LoadPlugins(folder)); }

TrainedPlayer::TrainedPlayer(const Path& checkpoint)
    : impl_(std::make_unique<Impl>(
          ValueOrThrow(Annotate(ParseCheckpoint(ValueOrThrow(ReadFile(checkpoint, kMaxModelBytes))),
                                checkpoint.native())))) {}

TrainedPlayer::TrainedPlayer(TrainedPlayer&& other) noexcept = default;
TrainedPlayer& TrainedPlayer::operator=(TrainedPlayer&& other) noexcept = default;
TrainedPlayer::~TrainedPlayer() = default;

const Game& TrainedPlayer::game() const { return *impl_->game; }

std::unique_ptr<State> TrainedPlayer::Replay(std::string_view moves) const {
  return ValueOrThrow(ReplayMoves(game(), moves));
}

TrainedPlayer::Choice TrainedPlayer::Think(const State& state, int simulations) {
  ThrowIfError(CheckPlayerMoves(state));
  ThrowIfError(Require(simulations >= 0, "simulations must not be negative"));
  ThrowIfError(SearchMemory(game(), simulations).status());
  impl_->search.simulations = simulations;
  const SearchResult result = SearchAlone(game(), state, impl_->network, impl_->search);
  const double expected_return = ValueCodec(game().info()).ToReturn(result.value);
  return {result.best, static_cast<float>(expected_return), result.proven};
}

}  // namespace agon

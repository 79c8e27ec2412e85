#pragma once

// A game with two sides, as coevolution plays it: the predator/prey world, or any game of two
// players.

#include <memory>
#include <stop_token>

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "methods/coevolution/settings.h"
#include "solvers/tabular_game.h"

namespace agon::coevolution {

// Immutable, so threads may share one. It must outlive its episodes.
class SidedGame {
 public:
  virtual ~SidedGame() = default;

  // For matches. Its seats are the sides.
  virtual const Environment& environment() const = 0;
  // As Method::Rules.
  virtual std::string rules() const = 0;
  virtual Role RoleOf(Side side) const = 0;
  // Plays a little, to refuse rules that are plainly broken.
  virtual absl::Status Try() const { return absl::OkStatus(); }
  // ResourceExhausted if it is too large.
  virtual absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      int64_t max_states, const std::stop_token& stop) const = 0;

  virtual std::unique_ptr<Episode> Start(const v1::Series& series, uint64_t seed) const = 0;
  // Plays such an episode, and fills in all of `record` but its id, generation and model.
  virtual void PlayAndRecord(Table& table, v1::GameRecord& record) const = 0;
  // Adds one that is over, of a series of `episodes`. The caller adds the sides' wins.
  virtual void Count(Episode& episode, int episodes, v1::Tally& tally) const = 0;
  // Replays a record. Gives its fields for `agon games`, or says what is wrong with it.
  virtual absl::StatusOr<Json> Describe(const v1::GameRecord& record, bool with_boards) const = 0;
};

// Refuses a game without two sides. `file` is read only if the config names a game file.
absl::StatusOr<std::shared_ptr<const SidedGame>> LoadSidedGame(const Config& config,
                                                               std::string_view file);

// Fails for the heuristic predator.
absl::StatusOr<BrainShape> ShapeOf(const Config& config, const SidedGame& game, Side side);

// Refuses weights that were made for another game.
absl::Status CheckSameGame(const SidedGame& game, const BrainFile& file);
// Also those for which the config has no place.
absl::Status CheckFits(const Config& config, const SidedGame& game, const BrainFile& file);

}  // namespace agon::coevolution

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "agon/game.h"
#include "agon/world.h"

// Games that are small enough to list every decision, so that a policy is a table and its best
// responses are exact.
namespace agon {

// One of a player's information states. Each of its legal actions has a slot in the player's part
// of a PolicyTable. The views last only for the call that is given them.
struct Decision {
  Player player = 0;
  std::string_view key;
  std::span<const Action> legal;
  int32_t first_slot = 0;
  // In a game with turns: a position in which the decision is due.
  const State* position = nullptr;
  // In a world: what the agent observes.
  std::span<const Feature> features;
};

// By player and slot: the probability of that action at its decision. Slot 0 belongs to no
// decision, and holds 1.
using PolicyTable = std::vector<std::vector<double>>;

struct SlotRange {
  int32_t first = 0;
  int32_t count = 0;
};

// Expected returns, by player.
struct ExactValues {
  // When everyone follows the policy.
  std::vector<double> values;
  // When this player alone deviates as well as it can.
  std::vector<double> best_response_values;
  // Whether a best response was shown more than its player can know.
  bool upper_bound = false;

  double NashConv() const;
};

// Immutable, so threads may share one.
class TabularGame {
 public:
  virtual ~TabularGame() = default;

  // Null for a world.
  virtual std::shared_ptr<const Game> game() const = 0;
  // In a world, what TemporalGame::Terms gives.
  virtual std::string terms() const { return ""; }
  virtual int players() const = 0;
  // How many positions, states or decisions were listed.
  virtual int64_t states() const = 0;

  // The first slot of each of the player's decisions, and then the number of slots.
  virtual std::span<const int32_t> SlotStarts(Player player) const = 0;
  // In the order of their slots. Stored tables depend on that order.
  virtual void ForEachDecision(Player player,
                               absl::FunctionRef<void(const Decision&)> visit) const = 0;
  virtual std::optional<SlotRange> Find(Player player, std::string_view key) const = 0;

  // It takes the table, whose memory it may reuse. Cancelled if a stop is requested.
  virtual absl::StatusOr<ExactValues> Evaluate(PolicyTable policy,
                                               const std::stop_token& stop) const = 0;

  // A subgame-perfect equilibrium, in a game with turns and perfect information.
  virtual std::optional<PolicyTable> SolveByInduction() const { return std::nullopt; }
};

// ResourceExhausted if there are more than `max_states` unfinished positions, InvalidArgument if a
// player forgets something, and Cancelled if a stop is requested.
absl::StatusOr<std::unique_ptr<TabularGame>> EnumerateGame(std::shared_ptr<const Game> game,
                                                           int64_t max_states,
                                                           const std::stop_token& stop = {});

// The key of the mover's decision: the game's own or, if it gives none, the moves so far.
std::string DecisionKey(const Game& game, const State& state, std::span<const Action> history);

PolicyTable UniformTable(const TabularGame& game);

// Writes a weight for each legal action. They need not sum to 1.
using ActionWeights = absl::FunctionRef<void(const Decision&, std::span<double> weights)>;

// Asks `weigh` about each decision that has more than one action.
absl::StatusOr<PolicyTable> Tabulate(const TabularGame& game, ActionWeights weigh,
                                     const std::stop_token& stop = {});

// Scales weights, none of them negative, to sum to 1. If all are 0, they become equal.
void Normalize(std::span<double> weights);

// The same for each decision of one player's slots.
void NormalizeEach(std::span<const int32_t> slot_starts, std::span<double> slots);

}  // namespace agon

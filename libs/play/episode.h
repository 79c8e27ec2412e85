#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "agon/game.h"
#include "agon/rng.h"
#include "nn/small/observation.h"

// Games of every kind, as those who play them see them. Players who move at the same time are asked
// one after another, and none sees what the others chose.

namespace agon {

// One decision that a player must make.
class Turn {
 public:
  virtual ~Turn() = default;

  virtual Player player() const = 0;
  // Ascending. It lasts until the turn is over.
  virtual std::span<const Action> LegalActions() = 0;
  // A small network's input. Call it at most once a turn, since senses may have a memory.
  virtual Observation Observe() = 0;
  // In a game with turns, the position to search from. Otherwise null.
  virtual const State* position() const { return nullptr; }
  // In such a game, the moves that led to it, with chance's.
  virtual std::vector<Action> History() const { return {}; }
  // The player's own luck. The episode keeps it, so that it can decide what two episodes share.
  virtual Rng& rng() = 0;
};

// What a step has paid one player.
struct Payout {
  Player player = 0;
  double reward = 0;
  // Whether that player's part is over.
  bool last = false;
};

// One play of a game, and the turn that is due in it. Chance moves by itself.
class Episode : public Turn {
 public:
  virtual int players() const = 0;  // NOLINT(bugprone-virtual-near-miss): not Turn::player.
  virtual bool over() const = 0;
  // Answers the turn with a legal action. The payouts last until the next call, and there are none
  // while a step waits for other players.
  virtual std::span<const Payout> Play(Action action) = 0;

  // In a match, one contestant plays all the players of a seat.
  virtual int SeatOf(Player player) const { return player; }
  // These three are for an episode that is over.
  virtual double ReturnOf(int seat) const = 0;
  // Equal for episodes that went the same way.
  virtual uint64_t Fingerprint() const = 0;
  // What its luck was drawn from, or 0 if it had none. With other luck, even an episode that went
  // the same way is new evidence.
  virtual uint64_t LuckSeed() const = 0;
};

struct EnvironmentInfo {
  // Equal exactly for the same rules.
  std::string name;
  int seats = 0;
  Payoffs payoffs;
  // Whether two seats win, draw or lose, which is all that Elo ratings describe.
  bool has_elo = false;
};

// Where a match's episodes come from. Immutable, so threads may share one. It must outlive them.
class Environment {
 public:
  explicit Environment(EnvironmentInfo info) : info_(std::move(info)) {}
  virtual ~Environment() = default;

  const EnvironmentInfo& info() const { return info_; }
  // Null unless it is a game with turns.
  virtual const Game* game() const { return nullptr; }

  // Episodes with the same start and, as far as they need the same, the same luck. A game with
  // turns starts after up to `opening_moves` random ones.
  virtual std::vector<std::unique_ptr<Episode>> StartAlike(int count, int opening_moves,
                                                           uint64_t seed) const = 0;

 private:
  EnvironmentInfo info_;
};

}  // namespace agon

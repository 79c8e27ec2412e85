#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "games/worlds/temporal_game.h"

namespace agon {

// Every product state that a temporal game can reach (the world's and all monitors'), with the
// transitions between them. It knows no time.
struct MarkovModel {
  // What a step pays each agent: as it is, and if it is the episode's last.
  struct Pay {
    PerAgent<double> midway{};
    PerAgent<double> last{};
  };

  static constexpr int32_t kEnded = -1;

  struct Branch {
    double probability = 0;
    int32_t next = kEnded;
    int32_t pay = 0;  // An index into `pays`.
  };

  std::vector<std::string> states;
  std::vector<Branch> start;

  // A lottery is what may follow a joint action: the branches from lottery_starts[n] to
  // lottery_starts[n + 1]. Equal lotteries are stored once, which makes solving much quicker.
  std::vector<Branch> branches;
  std::vector<size_t> lottery_starts = {0};
  std::vector<Pay> pays;

  // By state and joint action, after slips. Agent 0's action varies fastest. One that cannot happen
  // has a lottery without branches.
  size_t joint_actions = 1;
  std::vector<int32_t> lotteries;

  std::span<const Branch> BranchesOf(size_t lottery) const {
    const size_t first = lottery_starts[lottery];
    return std::span(branches).subspan(first, lottery_starts[lottery + 1] - first);
  }
  std::span<const Branch> BranchesOf(size_t state, size_t joint_action) const {
    return BranchesOf(lotteries[state * joint_actions + joint_action]);
  }
};

// ResourceExhausted if the game has more than `max_states` states, or too many transitions for
// that many. Cancelled if a stop is requested.
absl::StatusOr<MarkovModel> BuildMarkovModel(const TemporalGame& game, Payment payment,
                                             int64_t max_states, const std::stop_token& stop = {});

// The probability of each action that takes effect, for each that `agent` may choose in `state`:
// [chosen * actions + taken]. An illegal choice's row is all 0.
std::vector<double> SlipMatrix(const TemporalGame& game, const std::string& state, int agent);

}  // namespace agon

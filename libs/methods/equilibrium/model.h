#pragma once

#include "nn/checkpoint.h"
#include "nn/small/small_network.h"
#include "play/contestant.h"

// This method's checkpoints, which hold a table or a network for each player.
namespace agon::equilibrium {

struct PlayerNetworks {
  int hidden_units = 0;
  // By player: a moving average of its learner's weights. These are what the model plays with.
  std::vector<SmallNetwork> magnets;
  std::vector<SmallNetwork> learners;
  std::vector<AdamState> optimizers;

  static PlayerNetworks Untrained(const GameInfo& info, int hidden_units, uint64_t seed);
};

// The networks' input: the values of a position's encoding that are not 0.
class SparseEncoder {
 public:
  explicit SparseEncoder(const GameInfo& info) : encoding_(info.encoding_size()) {}

  // It lasts until the next call.
  Observation Encode(const State& state);

 private:
  std::vector<uint8_t> encoding_;
  Features features_;
};

std::string SerializeModel(const GameInfo& info, const PolicyTable& table,
                           const TrainingHistory& history);
std::string SerializeModel(const GameInfo& info, const PlayerNetworks& players,
                           const TrainingHistory& history);

absl::StatusOr<Checkpoint> ParseModel(std::string_view bytes);

// These refuse a checkpoint of another game.
absl::StatusOr<PlayerNetworks> ReadPlayerNetworks(const Checkpoint& checkpoint,
                                                  const GameInfo& info);
absl::StatusOr<std::shared_ptr<const TrainedModel>> ReadTrainedModel(
    std::string_view bytes, std::shared_ptr<const Game> game);

}  // namespace agon::equilibrium

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "games/worlds/temporal_game.h"
#include "nn/checkpoint.h"
#include "nn/small/small_network.h"

namespace agon::temporal {

enum class Trainer : uint8_t { kIppo, kIql };

// What a profile's networks look like.
struct ProfileShape {
  Trainer trainer = Trainer::kIppo;
  int hidden_units = 0;
  bool recurrent = false;

  bool operator==(const ProfileShape&) const = default;
};

struct AgentModel {
  // IPPO's has a policy and a critic side by side. IQL's gives action values.
  SmallNetwork network;
  AdamState adam;
  // IQL's. Its weights lie as those of `network` do.
  std::optional<SmallNetwork> target;
};

// Every agent of a temporal game, with all that is needed to play or to train further.
struct Profile {
  // The game's name, with its options.
  std::string game;
  ProfileShape shape;
  std::vector<AgentModel> agents;
  int64_t updates = 0;
  TrainingHistory history;

  static Profile Untrained(std::string name, const TemporalGame& game, const ProfileShape& shape,
                           uint64_t seed);

  // Keeps the weights, and starts the optimiser, the target networks and the counters afresh.
  void Restart();
};

// One safetensors file. Equal profiles give equal bytes.
std::string SerializeProfile(const Profile& profile, const TemporalGame& game);

// Also refuses a profile of another game, other rules or other monitors.
absl::StatusOr<Profile> ParseProfile(std::string_view bytes, std::string_view name,
                                     const TemporalGame& game);

}  // namespace agon::temporal

#pragma once

#include <string>

#include "nn/checkpoint.h"
#include "nn/small/small_network.h"

// Small networks in checkpoints.

namespace agon {

void AddNetwork(const std::string& name, const SmallNetwork& network, Checkpoint& checkpoint);
// Of a network that has been added.
void AddAdamState(const std::string& name, const AdamState& adam, Checkpoint& checkpoint);

// Refuses a network that is missing, or has another graph than `layout`.
absl::StatusOr<SmallNetwork> ReadNetwork(const Checkpoint& checkpoint, const std::string& name,
                                         std::shared_ptr<const SmallLayout> layout);
// Of a network that has been read.
absl::StatusOr<AdamState> ReadAdamState(const Checkpoint& checkpoint, const std::string& name,
                                        const SmallLayout& layout);

}  // namespace agon

#pragma once

#include "base/files.h"
#include "solvers/tabular_game.h"

// A PolicyTable as JSON, which docs/formats.md describes. Both directions stream, since a table may
// have tens of millions of entries.
namespace agon {

// `game_name` is what loads the game. An old file is replaced only by a whole new one.
absl::Status WritePolicyFile(const Path& path, const TabularGame& game, std::string_view game_name,
                             const PolicyTable& policy);
absl::Status WritePolicy(const ChunkSink& sink, const TabularGame& game, std::string_view game_name,
                         const PolicyTable& policy);

// Whether these are the probabilities of `actions` legal actions, up to rounding. An error follows
// the name of an information state.
absl::Status CheckDistribution(std::span<const double> probabilities, size_t actions);

// Empty if the file names none.
absl::StatusOr<std::string> GameOfPolicyFile(const Path& path);

// An error names the information state that is missing, unknown, repeated or no distribution.
absl::StatusOr<PolicyTable> ReadPolicyFile(const Path& path, const TabularGame& game);

}  // namespace agon

#pragma once

#include <string>
#include <string_view>

#include "nn/graph.h"

// A graph as the JSON that checkpoints hold. docs/formats.md describes it.

namespace agon {

// Graphs that compute the same, from the same settings, give equal text.
std::string GraphToText(const Graph& graph);

// Safe on any input.
absl::StatusOr<Graph> ParseGraph(std::string_view text);

}  // namespace agon

#pragma once

#include <optional>
#include <vector>

#include "search/search.h"

namespace agon {

// A search's result, with what led to it.
struct Analysis : SearchResult {
  // By legal action. A value is the mover's, and there is none for a move that was not tried.
  std::vector<int> visits;
  std::vector<std::optional<float>> values;
  // The principal variation: `best`, and then the moves that the search expects.
  std::vector<Action> variation;
};

Analysis Explain(SearchResult result, const SearchTree& tree);

}  // namespace agon

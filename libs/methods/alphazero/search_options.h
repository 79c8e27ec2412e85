#pragma once

#include "agon/v1/alphazero_config.pb.h"
#include "search/search.h"

namespace agon::alphazero {

inline SearchOptions OptionsOf(const v1::SearchConfig& search) {
  return {.simulations = search.simulations(),
          .c_puct = static_cast<float>(search.c_puct()),
          .first_play_reduction = static_cast<float>(search.first_play_reduction())};
}

inline ScoreBlend BlendOf(const v1::SearchConfig& search) {
  return {.weight = static_cast<float>(search.score_weight()),
          .scale = search.has_score_scale() ? static_cast<float>(search.score_scale()) : 1};
}

}  // namespace agon::alphazero

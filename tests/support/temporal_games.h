#pragma once

#include <string>
#include <vector>

#include "games/registry.h"
#include "games/worlds/temporal_game.h"

namespace agon {

// With the world's own objectives and horizon, unless others are given.
inline TemporalGame MakeTemporalGame(std::string_view name, std::vector<std::string> texts = {},
                                     int horizon = 0) {
  const std::shared_ptr<const World> world = LoadWorld(name).value();
  if (texts.empty()) texts = world->info().objectives;
  std::vector<Objective> objectives;
  objectives.reserve(texts.size());
  for (const std::string& text : texts)
    objectives.push_back(ParseObjective(text, world->info().atoms).value());
  return {world, horizon > 0 ? horizon : world->info().horizon, std::move(objectives)};
}

// All but "matrix", which needs a table.
inline std::vector<std::string> ShippedWorlds() {
  std::vector<std::string> names = GameNames();
  std::erase_if(names, [](const std::string& name) { return !LoadWorld(name).ok(); });
  return names;
}

}  // namespace agon

#pragma once

// A plug-in is a shared library that adds games to Agon. It ends with:
//
//   AGON_PLUGIN(registry) { registry.AddGame("kalah", MakeKalah); }
//
// Its code may throw, which fails the command or the run that used it.

#include <functional>
#include <memory>
#include <string>

#include "agon/game.h"
#include "agon/rng.h"
#include "agon/world.h"

namespace agon {

// Raised whenever plug-ins must be built again for these headers.
inline constexpr int kPluginInterface = 4;

// The options of a game, as in "kalah(seeds=3)". Agon refuses those that are not read.
class GameOptions {
 public:
  virtual ~GameOptions() = default;

  // The option's value. If that is missing or out of range, `fallback`.
  virtual int Integer(const std::string& name, int fallback, int min, int max) = 0;
  // The same for a multiple of one half.
  virtual float Halves(const std::string& name, float fallback, int min, int max) = 0;

  // For GameInfo::spec: the name, with every option that has been read.
  virtual std::string Spec() const = 0;
};

// A name is 1 to 40 of a-z 0-9 _ and starts with a letter.
class Registry {
 public:
  using GameMaker = std::function<std::unique_ptr<Game>(GameOptions&)>;
  using WorldMaker = std::function<std::unique_ptr<World>()>;
  using WorldMakerWithOptions = std::function<std::unique_ptr<World>(GameOptions&)>;

  virtual ~Registry() = default;

  virtual void AddGame(const std::string& name, GameMaker make) = 0;
  // The world's family is `name`.
  virtual void AddWorld(const std::string& name, WorldMakerWithOptions make) = 0;
  void AddWorld(const std::string& name, const WorldMaker& make) {
    AddWorld(name, [make](GameOptions& /*options*/) { return make(); });
  }
};

}  // namespace agon

// NOLINTBEGIN(bugprone-macro-parentheses): `registry` names a parameter.
#define AGON_PLUGIN(registry)                                           \
  extern "C" [[gnu::visibility("default")]] int AgonPluginInterface() { \
    return agon::kPluginInterface;                                      \
  }                                                                     \
  extern "C" [[gnu::visibility("default")]] void AgonRegister(agon::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)

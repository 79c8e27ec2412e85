#pragma once

#include "client/client_options.h"
#include "schedule/method.h"
#include "solvers/tabular_game.h"
#include "store/store.h"

namespace agon {

inline constexpr const char* kGameHelp = "A game, an .efg or .nfg file, a config or a run";

// A game, as a method's config defines it.
struct GameSource {
  v1::Config config;
  const Method* method = nullptr;
  // What Method::PackFiles gives.
  std::string packed_files;

  // ResourceExhausted if the game is too large.
  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate() const {
    return method->Enumerate(config, packed_files);
  }
};

// What a name means if it is both a game's and a preset's.
enum class Prefer : uint8_t { kGame, kPreset };

// `name` is as kGameHelp says. A game alone gets the default config of a method that fits it.
absl::StatusOr<GameSource> FindGame(const ClientOptions& options, const std::string& name,
                                    Prefer prefer, const std::vector<std::string>& overrides = {});

// For each method that fits a game, its default config. There is at least one.
absl::StatusOr<std::vector<GameSource>> DefaultSources(
    const std::string& game, const std::vector<std::string>& overrides = {});

absl::StatusOr<GameSource> WithOverrides(GameSource source,
                                         const std::vector<std::string>& overrides);

// Makes a game's size a fault of the input, for what cannot do without the listing.
absl::StatusOr<std::unique_ptr<TabularGame>> RequireListed(
    absl::StatusOr<std::unique_ptr<TabularGame>> listed);

absl::StatusOr<GameSource> SourceOfRun(Store& store, const v1::RunRecord& run,
                                       const std::string& run_id);

}  // namespace agon

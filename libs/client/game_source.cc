#include "client/game_source.h"

#include "base/text.h"
#include "client/presets.h"
#include "client/submission.h"
#include "games/registry.h"
#include "methods/methods.h"

namespace agon {
namespace {

absl::StatusOr<GameSource> SourceOfConfig(ConfigBuilder builder,
                                          const std::vector<std::string>& overrides) {
  GameSource source;
  AGON_ASSIGN_OR_RETURN(source.config, ResolveConfig(std::move(builder), overrides));
  AGON_ASSIGN_OR_RETURN(source.method, AllMethods().For(source.config));
  AGON_ASSIGN_OR_RETURN(source.packed_files, source.method->PackFiles(source.config));
  return source;
}

absl::StatusOr<GameSource> FindGameOfRun(const OpenedRun& run,
                                         const std::vector<std::string>& overrides) {
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  AGON_ASSIGN_OR_RETURN(GameSource source, SourceOfRun(run.store(), snapshot.run(), run.id));
  return WithOverrides(std::move(source), overrides);
}

}  // namespace

absl::StatusOr<GameSource> FindGame(const ClientOptions& options, const std::string& name,
                                    Prefer prefer, const std::vector<std::string>& overrides) {
  const bool is_game = TraitsOf(name).has_value();
  const absl::StatusOr<Path> config = FindConfig(name);
  std::error_code error;
  const bool is_config = config.ok() && std::filesystem::is_regular_file(*config, error);
  // A game file is found as a config too, but under its own name.
  const bool is_preset = is_config && *config != name;
  if (is_game && (prefer == Prefer::kGame || !is_preset)) {
    AGON_ASSIGN_OR_RETURN(std::vector<GameSource> sources, DefaultSources(name, overrides));
    return std::move(sources[0]);
  }
  if (!is_config) {
    const absl::StatusOr<OpenedRun> run = OpenRun(options, name, Access::kRead);
    absl::StatusOr<GameSource> source = run.ok() ? FindGameOfRun(*run, overrides) : run.status();
    if (!absl::IsNotFound(source.status()) && (run.ok() || Exists(name))) return source;
    if (!config.ok())
      return Annotate(LoadAnyGame(name).status(), "no config, preset or run has that name");
  }
  AGON_ASSIGN_OR_RETURN(ConfigBuilder builder, ReadConfig(name));
  return SourceOfConfig(std::move(builder), overrides);
}

absl::StatusOr<std::vector<GameSource>> DefaultSources(const std::string& game,
                                                       const std::vector<std::string>& overrides) {
  const std::optional<Traits> traits = TraitsOf(game);
  if (!traits) return LoadAnyGame(game).status();
  std::vector<GameSource> sources;
  absl::Status refusal;
  for (const std::string& method : AllMethods().Fitting(*traits)) {
    ConfigBuilder builder;
    builder.Override(absl::StrCat(method, ".game=", Dump(game)), game);
    absl::StatusOr<GameSource> source = SourceOfConfig(std::move(builder), overrides);
    refusal.Update(source.status());
    if (source.ok()) sources.push_back(*std::move(source));
  }
  if (sources.empty()) return refusal;
  return sources;
}

absl::StatusOr<GameSource> WithOverrides(GameSource source,
                                         const std::vector<std::string>& overrides) {
  const v1::Config stored = source.config;
  ConfigBuilder builder(stored);
  for (const std::string& assignment : overrides) builder.Override(assignment);
  AGON_ASSIGN_OR_RETURN(source.config, AllMethods().Resolve(std::move(builder), &stored));
  if (GameName(source.config) == GameName(stored) &&
      MethodName(source.config) == MethodName(stored))
    return source;
  return absl::InvalidArgumentError("--set cannot change a run's game; name the game itself");
}

absl::StatusOr<std::unique_ptr<TabularGame>> RequireListed(
    absl::StatusOr<std::unique_ptr<TabularGame>> listed) {
  if (!absl::IsResourceExhausted(listed.status())) return listed;
  return absl::InvalidArgumentError(absl::StrCat(
      listed.status().message(),
      ", and a table must hold them all; --set nashconv.max_exact_states=N raises the limit"));
}

absl::StatusOr<GameSource> SourceOfRun(Store& store, const v1::RunRecord& run,
                                       const std::string& run_id) {
  GameSource source{.config = run.config()};
  AGON_ASSIGN_OR_RETURN(source.method, AllMethods().For(source.config));
  if (!run.packed_files().empty()) {
    AGON_ASSIGN_OR_RETURN(source.packed_files, store.Download(run_id, run.packed_files()));
  }
  return source;
}

}  // namespace agon

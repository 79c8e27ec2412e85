// Starting, following and reading runs.

#include "client/message_json.h"
#include "client/run_games.h"
#include "client/run_queries.h"
#include "client/run_summary.h"
#include "client/submission.h"
#include "client/sweep.h"
#include "games/registry.h"
#include "methods/methods.h"
#include "python/native/calls.h"
#include "schedule/run_status.h"

namespace agon::python {
namespace {

using Strings = std::vector<std::string>;

// A config that has only the game, in the section of the first method that fits it.
ConfigBuilder ConfigForGame(const std::string& game) {
  const std::optional<Traits> traits = TraitsOf(game);
  if (!traits) Raise(LoadAnyGame(game).status());
  ConfigBuilder builder;
  const std::string method = AllMethods().Fitting(traits.value_or(Traits())).at(0);
  builder.ReadText(Dump({{method, {{"game", game}}}}), game);
  return builder;
}

void BindConfigs(nb::module_& module) {
  nb::class_<ConfigBuilder>(module, "Config")
      .def_static("of_file", [](const std::string& name) { return Raise(ReadConfig(name)); })
      .def_static("of_game", ConfigForGame)
      .def_static("of_json", [](const std::string& text) {
        ConfigBuilder builder;
        builder.ReadText(text, "the config");
        return builder;
      });
}

std::string SubmitConfig(const ClientOptions& client, const ConfigBuilder& config,
                         const Strings& overrides, const std::optional<std::string>& init_from,
                         const std::optional<std::string>& run_id, const std::string& name) {
  const NewRun run = WithoutGil([&] { return PrepareRun(client, config, overrides, init_from); });
  return WithoutGil([&] { return SubmitNewRun(client, run, run_id, name); }).run_id;
}

Strings SubmitCombinations(const ClientOptions& client, const ConfigBuilder& config,
                           const Strings& overrides,
                           const std::vector<std::pair<std::string, Strings>>& variations,
                           const std::optional<std::string>& run_id, const std::string& name,
                           int max_runs) {
  Sweep sweep{
      .name = run_id.value_or(DefaultRunId(name)), .overrides = overrides, .max_runs = max_runs};
  for (const auto& [key, values] : variations) sweep.variations.push_back({key, values});
  const nb::object no_display = nb::none();
  PythonWatcher watcher(no_display);
  Strings ids;
  for (const RunPlace& place :
       WithoutGil([&] { return SubmitSweep(client, config, sweep, watcher); })) {
    ids.push_back(place.run_id);
  }
  return ids;
}

void ResumeAndWait(const ClientOptions& client, const std::string& id, const Strings& overrides,
                   int workers, const Strings& plugin_folders, nb::handle display) {
  PythonWatcher watcher(display);
  WithoutGil([&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const RunPlace place, FindRun(client, id));
    auto request = ForRun<v1::ResumeRunRequest>(place.run_id);
    request.mutable_overrides()->Assign(overrides.begin(), overrides.end());
    AGON_ASSIGN_OR_RETURN(const ReadyRun run, ResumeRun(place, request, workers));
    AGON_ASSIGN_OR_RETURN(const v1::RunStatus status,
                          TrainToEnd(run, {workers, plugin_folders}, watcher));
    return RequireFinished(status);
  });
}

// Gives the run's id, and its data folder if it is local.
std::pair<std::string, std::string> Locate(const ClientOptions& client, const std::string& name) {
  const RunPlace place = WithoutGil([&] { return FindRun(client, name); });
  WithoutGil([&] { return ConfigOf(client, name).status(); });
  return {place.run_id, place.data_dir};
}

nb::bytes ReadMetrics(const ClientOptions& client, const std::string& id) {
  const std::string text = WithoutGil([&]() -> absl::StatusOr<std::string> {
    AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(client, id, Access::kRead));
    return run.store().ReadView(run.id, kMetricsView);
  });
  return nb::bytes(text.data(), text.size());
}

nb::object ReadGames(const ClientOptions& client, const std::string& id,
                     std::optional<int64_t> seed, std::optional<int64_t> generation, bool boards,
                     size_t limit) {
  constexpr size_t kGamesBetweenLooks = 256;
  std::vector<Json> rows;
  WithoutGil([&]() -> absl::Status {
    AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(client, id, Access::kRead));
    bool enough = false;
    const absl::Status status = ForEachReplayedGame(
        run, {.seed = seed, .generation = generation, .boards = boards},
        [&](const ReplayedGame& game) {
          enough = rows.size() == limit || (rows.size() % kGamesBetweenLooks == 0 && !MayGoOn());
          if (enough) return absl::CancelledError("enough");
          rows.push_back(game.AsRow());
          return absl::OkStatus();
        });
    return enough ? absl::OkStatus() : status;
  });
  return ToPython(rows);
}

nb::object SummaryRows(const ClientOptions& client, const Strings& runs) {
  Json rows = Json::array();
  for (const RunSummary& summary : WithoutGil([&] { return SummarizeRuns(client, runs); })) {
    rows.push_back(summary.AsRow());
  }
  return ToPython(rows);
}

}  // namespace

void BindRuns(nb::module_& module) {
  BindConfigs(module);
  module.def("submit", SubmitConfig, nb::arg("client"), nb::arg("config"), nb::arg("overrides"),
             nb::arg("init_from").none(), nb::arg("run_id").none(), nb::arg("name"));
  module.def("submit_sweep", SubmitCombinations, nb::arg("client"), nb::arg("config"),
             nb::arg("overrides"), nb::arg("variations"), nb::arg("run_id").none(), nb::arg("name"),
             nb::arg("max_runs"));
  module.def("resume", ResumeAndWait);
  module.def("locate", Locate);
  module.def("metrics", ReadMetrics);
  module.def("summary", SummaryRows);
  module.def("games", ReadGames, nb::arg("client"), nb::arg("run"), nb::arg("seed").none(),
             nb::arg("generation").none(), nb::arg("boards"), nb::arg("limit"));
  module.def("status", [](const ClientOptions& client, const std::string& id) {
    return ToPython(ToJson(WithoutGil([&] { return StatusOf(client, id); })));
  });
  module.def("config", [](const ClientOptions& client, const std::string& id) {
    return ToPython(ToJson(WithoutGil([&] { return ConfigOf(client, id); })));
  });
  module.def("results", [](const ClientOptions& client, const std::string& id) {
    return ToPython(WithoutGil([&] { return ResultRows(client, id); }));
  });
}

}  // namespace agon::python

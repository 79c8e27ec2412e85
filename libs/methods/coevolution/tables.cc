#include "methods/coevolution/tables.h"

#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

std::string LineagePath(const Arm& arm, Side side) {
  return absl::StrCat(arm.folder, NameOf(side), "/lineage.csv");
}

std::string TimingPath(const Arm& arm) { return arm.folder + "timing.csv"; }
std::string ProbesPath(const Arm& arm) { return arm.folder + "probes.csv"; }

}  // namespace

std::vector<v1::ViewStep> BestLinks(const Arm& arm, const v1::Milestone& model) {
  std::vector<v1::ViewStep> views = {LinkView(arm.Checkpoint("best"), model.artifact())};
  for (const Side side : EvolvingSides(arm.config)) {
    views.push_back(LinkView(arm.Checkpoint(side, "best"), model.parts(side)));
  }
  return views;
}

std::vector<v1::ViewStep> TableHeaders(const Arm& arm) {
  std::vector<v1::ViewStep> views = {
      AppendView(TimingPath(arm),
                 "scope,side,generation,index,workers,wall_seconds,cpu_seconds,steps\n"),
      AppendView(ProbesPath(arm), "generation,side,opponent_index,fitness\n")};
  for (const Side side : EvolvingSides(arm.config)) {
    views.push_back(
        AppendView(LineagePath(arm, side),
                   "generation,child_id,parent_ids,fitness,brain_type,inherited_from\n"));
  }
  return views;
}

v1::ViewStep LineageRows(const Arm& arm, Side side, const v1::Evolution& before,
                         std::span<const Scored> generation) {
  const Config& config = arm.config;
  std::vector<std::string> previous(before.last_generation_size());
  for (int i = 0; i < std::ssize(previous); ++i) {
    previous[i] = IdOf(side, before.generations() - 1, i);
  }
  const std::string parent_ids = absl::StrJoin(previous, ";");
  std::string rows;
  for (const auto& [child, result] : generation) {
    const v1::Candidate* donor = ParentOf(config, side, before, child.index());
    absl::StrAppendFormat(&rows, "%d,%s,%s,%.6f,%s,%s\n", child.generation(),
                          IdOf(side, child.generation(), child.index()), parent_ids,
                          child.fitness(), SettingsOf(config, side).brain,
                          donor != nullptr ? IdOf(side, donor->generation(), donor->index()) : "");
  }
  return AppendView(LineagePath(arm, side), rows);
}

v1::ViewStep TimingRows(const Arm& arm, Side side, std::span<const Scored> generation,
                        Results results) {
  std::string rows;
  const auto add = [&](std::string_view scope, std::string_view index, size_t first, size_t end) {
    std::set<std::string> workers;
    double wall = 0;
    double cpu = 0;
    int64_t steps = 0;
    for (size_t i = first; i < end; ++i) {
      workers.insert(results[i].agent());
      wall += results[i].wall_seconds();
      cpu += results[i].cpu_seconds();
      const v1::CandidateResult& result = generation[i].result;
      steps += result.learning().prey_steps() + result.scoring().prey_steps();
    }
    absl::StrAppendFormat(&rows, "%s,%s,%d,%s,%d,%.6f,%.6f,%d\n", scope, NameOf(side),
                          generation[0].candidate.generation(), index, workers.size(), wall, cpu,
                          steps);
  };
  for (size_t i = 0; i < results.size(); ++i) add("candidate", absl::StrCat(i), i, i + 1);
  add("generation", "", 0, results.size());
  return AppendView(TimingPath(arm), rows);
}

v1::ViewStep ProbeRows(const Arm& arm, Side side, const v1::ProbeScores& probe) {
  std::string rows;
  for (int i = 0; i < probe.scores_size(); ++i) {
    absl::StrAppendFormat(&rows, "%d,%s,%d,%.6f\n", probe.generation(), NameOf(side), i,
                          probe.scores(i));
  }
  return AppendView(ProbesPath(arm), rows);
}

Json ToJson(Side side, const v1::Candidate& candidate) {
  return {{"generation", candidate.generation()},
          {"id", IdOf(side, candidate.generation(), candidate.index())},
          {"fitness", candidate.fitness()},
          {"learned", candidate.learned()},
          {"search_vector", candidate.search_vector()}};
}

Json ToJson(const v1::CoevolutionHistory& history) {
  Json champions = Json::array();
  for (const v1::Champion& champion : history.champions()) {
    const Side side = SideOfBlock(champion.block());
    champions.push_back({{"block", champion.block()}, {"side", NameOf(side)}});
    champions.back().update(ToJson(side, champion.candidate()));
  }
  return {{"format_version", history.format_version()}, {"champions", champions}};
}

}  // namespace agon::coevolution

#include "methods/coevolution/plan.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "methods/coevolution/campaign.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/steady_config.h"
#include "methods/coevolution/tables.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

absl::StatusOr<Transition> Apply(const std::string& state,
                                 absl::FunctionRef<absl::StatusOr<Transition>(State&)> apply) {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  AGON_ASSIGN_OR_RETURN(Transition next, apply(now));
  next.state = now.SerializeAsString();
  return next;
}

absl::StatusOr<std::vector<State>> UnpackAll(std::span<const std::string> states) {
  std::vector<State> all;
  for (const std::string& state : states) {
    AGON_ASSIGN_OR_RETURN(all.emplace_back(), Unpack<State>(state));
  }
  return all;
}

// `champions`, with its sides.
v1::Milestone LatestOf(const State& state) {
  v1::Milestone latest = nashconv::MakeMilestone(state.champions(), GenerationsDone(state));
  for (const Side side : kSides) latest.add_parts(FinalPolicy(state, side).artifact());
  return latest;
}

void KeepArm(const State& state, std::vector<std::string>& keep) {
  keep.insert(keep.end(),
              {state.history(), state.champions(), state.best(), state.newest().artifact()});
  keep.insert(keep.end(), state.held_out().begin(), state.held_out().end());
  for (const v1::CoevolutionSide& side : state.sides()) {
    keep.push_back(side.start());
    Keep(side.evolution(), keep);
    Keep(side.champion(), keep);
    for (const v1::Candidate& entry : side.hall()) Keep(entry, keep);
  }
  for (const v1::Candidate& contender : state.contenders()) Keep(contender, keep);
  for (const v1::Evolution& response : state.deviations().responses()) Keep(response, keep);
}

std::vector<std::string> Needed(const State& state) {
  std::vector<std::string> keep;
  KeepArm(state, keep);
  for (const v1::CoevolutionControl& control : state.controls()) KeepArm(control.state(), keep);
  std::ranges::sort(keep);
  keep.erase(std::ranges::unique(keep).begin(), keep.end());
  std::erase(keep, "");
  return keep;
}

// The matrix and NashConv play every champion.
std::vector<std::string> ChampionLinks(const Arm& arm, const State& state) {
  std::vector<std::string> paths;
  for (const Side side : EvolvingSides(arm.config)) {
    for (int block = side; block < state.block(); block += 2) {
      paths.push_back(arm.Checkpoint(side, BlockName(block)));
    }
  }
  return paths;
}

std::vector<std::string> Warnings(const Trial& trial, const State& state) {
  const Config& config = trial.config().coevolution();
  std::vector<std::string> warnings;
  if (trial.index == 1 && !trial.run.initial_model().empty()) {
    warnings.emplace_back(
        "every seed starts from the same model, so the seeds are not independent");
  }
  for (int i = 0; i < state.sides_size(); ++i) {
    const auto& ranked = state.sides(i).evolution().last_generation();
    // Two may well tie by chance.
    if (ranked.size() <= 2 || ranked[0].fitness() != ranked.rbegin()->fitness()) continue;
    warnings.push_back(absl::StrFormat(
        "flat fitness: every %s of the last generation scored %g, so only tie-breaks select",
        NameOf(SideAt(i)), ranked[0].fitness()));
  }
  if (trial.index == 0 && OutlastsItsSchedules(config, state)) {
    warnings.emplace_back(
        "the added blocks learn at the least rate; raise each side's decay_episodes and "
        "entropy_episodes, or train anew with more generation_pairs");
  }
  if (!state.held_out().empty() && state.held_out_size() < config.probe().held_out()) {
    warnings.push_back(
        absl::StrFormat("the bundle has only %d of the %d held-out prey to probe with",
                        state.held_out_size(), config.probe().held_out()));
  }
  return warnings;
}

void DescribeScores(const Arm& arm, const State& state, Standing& standing) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& key, std::string_view label, double value) {
    standing.figures[key] = value;
    if (!label.empty()) parts.push_back(absl::StrFormat("%s %.3f", label, value));
  };
  for (int i = 0; i < state.sides_size(); ++i) {
    const auto& ranked = state.sides(i).evolution().last_generation();
    if (ranked.empty()) continue;
    const std::string name(NameOf(SideAt(i)));
    std::vector<double> fitness;
    for (const v1::Candidate& candidate : ranked) fitness.push_back(candidate.fitness());
    add(name + "_fitness", name + " fitness", Mean(fitness));
  }
  for (int i = 0; i < state.sides_size(); ++i) {
    const v1::CoevolutionSide& own = state.sides(i);
    if (!own.has_last_probe()) continue;
    const double score = Mean(own.last_probe().scores());
    if (!InArena(arm.config)) {
      add(absl::StrCat(NameOf(SideAt(i)), "_against_uniform"), "", score);
    } else if (SideAt(i) == kPrey) {
      add("held_out_start", "", Mean(own.start_probe().scores()));
      add("held_out_success", "latest's held-out success in the default world", score);
    } else {
      add("held_out_kills", "", score);
    }
  }
  if (Json assessment = CurrentAssessment(arm, state); assessment["arms_race"].is_boolean()) {
    for (const Side side : kSides) {
      add(absl::StrCat(NameOf(side), "_progress"), "",
          assessment["progress"][NameOf(side)]["mean"]);
    }
    standing.figures["arms_race"] = assessment["arms_race"];
    parts.emplace_back(assessment["arms_race"] == true ? "an arms race" : "no arms race");
  }
  standing.summary = absl::StrJoin(parts, ", ");
}

}  // namespace

CoevolutionPlan::Specs CoevolutionPlan::Tasks(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return BlockTasks(Arm::Main(trial, now), now);
}

absl::StatusOr<Transition> CoevolutionPlan::Advance(const Trial& trial, const std::string& state,
                                                    Results results) const {
  return Apply(state, [&](State& now) {
    NoteConfig(trial.config().coevolution(), now);
    return ApplyBlock(Arm::Main(trial, now), results, now);
  });
}

absl::StatusOr<Standing> CoevolutionPlan::Describe(const Trial& trial,
                                                   const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  const Arm arm = Arm::Main(trial, now);
  Standing standing{.done = GenerationsDone(now),
                    .total = arm.pairs * GenerationsPerPair(arm.config),
                    .warnings = Warnings(trial, now),
                    .keep = Needed(now),
                    .first_needed_game = now.games(),
                    .needed_links = ChampionLinks(arm, now)};
  standing.figures = {{"game", InArena(arm.config) ? kPredatorPreyGame : arm.config.game()},
                      {"algorithm", "coevolution"},
                      {"steps", standing.done}};
  DescribeScores(arm, now, standing);
  for (const Arm& control : arm.Controls()) {
    standing.done += GenerationsDone(StateOf(control, now));
    standing.total += control.pairs * GenerationsPerPair(control.config);
  }
  return standing;
}

absl::Status CoevolutionPlan::CheckResumable(const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  const Config& config = trial.config().coevolution();
  AGON_RETURN_IF_ERROR(CheckControlsCompare(config, now));
  for (int i = 0; i < now.sides_size(); ++i) {
    const Side side = SideAt(i);
    const auto& ranked = now.sides(i).evolution().last_generation();
    if (SettingsOf(config, side).learn_episodes > 0 || ranked.empty()) continue;
    if (ranked[0].learned() == ranked[0].search_vector()) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "coevolution.", NameOf(side), ".learn_episodes cannot become 0, since all that has been ",
        "learned would be lost; start a new run with --init-from"));
  }
  const int64_t per_pair = GenerationsPerPair(config);
  const int64_t begun = (GenerationsDone(now) + per_pair - 1) / per_pair;
  if (Arm::Main(trial, now).pairs >= begun) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("coevolution.generation_pairs cannot go below the ", begun, " that have begun"));
}

CoevolutionPlan::Specs CoevolutionPlan::ClosingTasks(const v1::RunRecord& run,
                                                     std::span<const std::string> states) const {
  AGON_ASSIGN_OR_RETURN(const std::vector<State> all, UnpackAll(states));
  return CampaignTasks(run, all);
}

absl::StatusOr<Json> CoevolutionPlan::Summarize(const v1::RunRecord& run,
                                                std::span<const std::string> states,
                                                Results results) const {
  AGON_ASSIGN_OR_RETURN(const std::vector<State> all, UnpackAll(states));
  return SummarizeCampaign(run, all, results);
}

absl::StatusOr<nashconv::Budget> CoevolutionPlan::BudgetOf(const Trial& trial,
                                                           const std::string& /*state*/) const {
  const Config& config = trial.config().coevolution();
  const int64_t per_pair = GenerationsPerPair(config);
  return nashconv::Budget::Covering(config.generation_pairs() * per_pair, per_pair);
}

absl::StatusOr<std::string> CoevolutionPlan::BeginRetry(const std::string& state,
                                                        const v1::Retry& retry) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  *now.mutable_retry() = retry;
  return now.SerializeAsString();
}

absl::StatusOr<bool> CoevolutionPlan::IsTrained(const Trial& trial,
                                                const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return HasAllBlocks(Arm::Main(trial, now), now);
}

absl::StatusOr<CoevolutionPlan::Models> CoevolutionPlan::ModelsOf(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return Models{.latest = now.champions(),
                .best = now.best().empty() ? now.champions() : now.best()};
}

absl::StatusOr<Transition> CoevolutionPlan::PromoteLatest(const Trial& trial,
                                                          const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return Promote(trial, state, LatestOf(now));
}

absl::StatusOr<v1::Milestone> CoevolutionPlan::NewestModel(const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  // A stored state may lack it. Between blocks, it is then the latest.
  const bool between_blocks = now.phase() == State::PHASE_EVALUATE && now.mean_fitness().empty();
  return now.has_newest() || !between_blocks || now.champions().empty() ? now.newest()
                                                                        : LatestOf(now);
}

absl::StatusOr<Transition> CoevolutionPlan::Promote(const Trial& trial, const std::string& state,
                                                    const v1::Milestone& model) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  now.set_best(model.artifact() == now.champions() ? "" : model.artifact());
  return Transition{.state = now.SerializeAsString(),
                    .views = BestLinks(Arm::Main(trial, now), model)};
}

std::string CoevolutionPlan::Adopt(const std::string& model) const {
  State state;
  state.set_adopted_model(model);
  state.set_adopted(true);
  return state.SerializeAsString();
}

absl::StatusOr<v1::NashConvMeasurement> CoevolutionPlan::Measurement(
    const Trial& trial, const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  return CurrentMeasurement(trial, now);
}

CoevolutionPlan::Specs CoevolutionPlan::MeasurementTasks(const Trial& trial,
                                                         const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(State now, Unpack<State>(state));
  return DeviationTasks(trial, std::move(now));
}

absl::StatusOr<Transition> CoevolutionPlan::AdvanceMeasurement(const Trial& trial,
                                                               const std::string& state,
                                                               Results results) const {
  return Apply(state, [&](State& now) { return ApplyDeviations(trial, results, now); });
}

CoevolutionPlan::Specs CoevolutionPlan::FinalTasks(const Trial& trial,
                                                   const std::string& state) const {
  AGON_ASSIGN_OR_RETURN(const State now, Unpack<State>(state));
  const Arm arm = Arm::Main(trial, now);
  return (CurrentAssessment(arm, now).is_null() ? AssessmentTasks : ControlTasks)(arm, now);
}

absl::StatusOr<Transition> CoevolutionPlan::AdvanceFinal(const Trial& trial,
                                                         const std::string& state,
                                                         Results results) const {
  return Apply(state, [&](State& now) {
    const Arm arm = Arm::Main(trial, now);
    return (CurrentAssessment(arm, now).is_null() ? ApplyAssessment : ApplyControls)(arm, results,
                                                                                     now);
  });
}

}  // namespace agon::coevolution

#include "methods/coevolution/campaign.h"

#include "absl/strings/str_format.h"
#include "methods/coevolution/cross_seed.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/tables.h"

namespace agon::coevolution {
namespace {

// As a share of the range of wins.
constexpr double kPairSpecificDelta = -0.05;

Json ProbeJson(const v1::ProbeScores& probe) {
  if (probe.scores().empty()) return nullptr;
  return {{"generation", probe.generation()},
          {"mean", Mean(probe.scores())},
          {"scores", probe.scores()}};
}

Json DescribeTrial(const Trial& trial, const State& state) {
  Json json = {{"seed", trial.seed()}, {"generations", GenerationsDone(state)}};
  for (const Side side : kSides) {
    const v1::CoevolutionSide& own = state.sides(side);
    json[NameOf(side)] = {{"origin", own.origin()},
                          {"champion", own.has_champion() ? ToJson(side, own.champion()) : Json()},
                          {"start_probe", ProbeJson(own.start_probe())},
                          {"probe", ProbeJson(own.last_probe())}};
  }
  json.update(CurrentAssessment(Arm::Main(trial, state), state));
  return json;
}

// A side's scores against held-out opponents, with intervals over the seeds.
struct HeldOutScores {
  Interval start;
  Interval end;
  Interval change;
};

// Over `count` of the probe's opponents from `first` on. Nothing if the side was not probed.
std::optional<HeldOutScores> HeldOut(std::span<const State> states, Side side, size_t first = 0,
                                     size_t count = std::dynamic_extent) {
  std::vector<double> starts;
  std::vector<double> ends;
  std::vector<double> changes;
  const auto mean = [&](const v1::ProbeScores& probe) {
    return Mean(std::span<const double>(probe.scores()).subspan(first, count));
  };
  for (const State& state : states) {
    if (!state.sides(side).has_last_probe()) return std::nullopt;
    starts.push_back(mean(state.sides(side).start_probe()));
    ends.push_back(mean(state.sides(side).last_probe()));
    changes.push_back(ends.back() - starts.back());
  }
  return HeldOutScores{MeanInterval(starts), MeanInterval(ends), MeanInterval(changes)};
}

Json HeldOutAsJson(const std::optional<HeldOutScores>& scores) {
  if (!scores) return nullptr;
  return {{"start", ToJson(scores->start)},
          {"final", ToJson(scores->end)},
          {"change", ToJson(scores->change)}};
}

Json AllHeldOut(const Config& config, std::span<const State> states) {
  constexpr size_t kCells = kProbeDetectionRadii.size();
  Json all = {{"prey", HeldOutAsJson(HeldOut(states, kPrey))}};
  for (size_t radius = 0; radius < kProbeDamageRadii && InArena(config); ++radius) {
    all[absl::StrCat("prey_damage_radius_", radius)] =
        HeldOutAsJson(HeldOut(states, kPrey, radius * kCells, kCells));
  }
  all["predator"] = HeldOutAsJson(HeldOut(states, kPredator));
  return all;
}

// The trials whose champions meet each other's. None if there is nobody to meet.
std::span<const State> Compared(const Config& config, std::span<const State> states) {
  if (states.size() < 2 || Players(config).size() < kSides.size()) return {};
  return states.first(std::min<size_t>(states.size(), kMostMatrixRows));
}

// Empty without cross-play.
absl::StatusOr<Matrix> ReadCrossPlay(Results rows, int episodes) {
  Matrix wins;
  for (const v1::TaskResult& row : rows) {
    AGON_ASSIGN_OR_RETURN(wins.emplace_back(),
                          ReadWins(kPrey, row, static_cast<int>(rows.size()), episodes));
  }
  return wins;
}

Json CrossPlayAsJson(const Matrix& wins, const State& any) {
  if (wins.empty()) return nullptr;
  const auto [least, most] = WinRangeOf(any);
  const Interval delta = CrossPlayDelta(wins);
  return {{"delta", ToJson(delta)},
          {"pair_specific", delta.estimate <= kPairSpecificDelta * (most - least)},
          {"prey_success", CellIntervals(wins)}};
}

Json GainsAsJson(const ArmGains& arm) {
  Json json;
  for (const Side side : kSides) {
    json[NameOf(side)] = ToJson(MeanInterval(arm.gains[side]));
    json[NameOf(side)]["by_seed"] = arm.gains[side];
  }
  return json;
}

// `arms` is empty if the trials cannot be compared.
Json ControlsAsJson(const Arm& main, std::span<const State> states,
                    std::span<const ArmGains> arms) {
  Json controls = Json::array();
  for (const Arm& control : main.Controls()) {
    std::vector<State> own;
    for (const State& state : states) own.push_back(StateOf(control, state));
    Json& json = controls.emplace_back(
        Json{{"name", control.control}, {"held_out", AllHeldOut(main.config, own)}});
    if (arms.empty()) continue;
    const ArmGains& gains = arms[controls.size()];
    json["verdict"] = Judge(gains, arms).name;
    json["cross_seed"] = GainsAsJson(gains);
    for (const Side side : kSides) {
      json["difference"][NameOf(side)] = ToJson(PairedDifference(arms[0], gains, {&side, 1}));
    }
    json["lead"] = ToJson(Lead(arms[0], gains));
  }
  return controls;
}

std::vector<std::string> ProbeConclusions(const Config& config, std::span<const State> states) {
  std::vector<std::string> lines;
  for (const Side side : kSides) {
    const std::optional<HeldOutScores> scores = HeldOut(states, side);
    if (!scores) continue;
    const bool in_arena = InArena(config);
    const std::string_view of_arena = side == kPrey ? "success" : "kills";
    lines.push_back(absl::StrFormat("held-out %s %s %s, from %s at the start%s; latest's, %s",
                                    NameOf(side), in_arena ? of_arena : "return",
                                    DescribeInterval(scores->end), DescribeInterval(scores->start),
                                    states.size() > 1 ? "; 95% intervals over seeds" : "",
                                    in_arena ? "in the default world" : "against uniform play"));
  }
  return lines;
}

std::vector<std::string> GainConclusions(std::span<const ArmGains> arms) {
  const ArmGains& main = arms[0];
  std::vector<std::string> lines = {
      absl::StrFormat("against other seeds, the prey side gains %s and the predator side %s; 95%% "
                      "intervals over seeds",
                      DescribeInterval(MeanInterval(main.gains[kPrey])),
                      DescribeInterval(MeanInterval(main.gains[kPredator])))};
  for (const ArmGains& control : arms.subspan(1)) {
    lines.push_back(absl::StrFormat("lead over the control %s: %s", control.control,
                                    DescribeInterval(Lead(main, control))));
  }
  return lines;
}

}  // namespace

Tasks CampaignTasks(const v1::RunRecord& run, std::span<const State> states) {
  const Config& config = run.config().coevolution();
  states = Compared(config, states);
  std::vector<v1::Series> row;
  for (const State& state : states) {
    row.push_back(Against(config, kPrey, FinalPolicy(state, kPredator), config.matrix_episodes(),
                          DeriveSeed(run.config().seed(), "cross_play")));
  }
  Tasks tasks;
  for (const State& state : states) {
    tasks.push_back(
        ToTask(SeriesTaskFor(Arm::Main({run, 0}, state), kPrey, FinalPolicy(state, kPrey), row)));
  }
  std::ranges::move(CrossSeedTasks(run, states), std::back_inserter(tasks));
  return tasks;
}

Interval CrossPlayDelta(const Matrix& wins) {
  const auto size = static_cast<double>(wins.size());
  std::vector<double> deltas(wins[0][0].size());
  for (size_t prey = 0; prey < wins.size(); ++prey) {
    for (size_t predator = 0; predator < wins.size(); ++predator) {
      const double weight = prey == predator ? 1 / size : -1 / (size * (size - 1));
      for (size_t i = 0; i < deltas.size(); ++i) deltas[i] += weight * wins[prey][predator][i];
    }
  }
  return MeanInterval(deltas);
}

absl::StatusOr<Json> SummarizeCampaign(const v1::RunRecord& run, std::span<const State> states,
                                       Results results) {
  Json trials = Json::array();
  int judged = 0;
  int passed = 0;
  for (int index = 0; index < std::ssize(states); ++index) {
    trials.push_back(DescribeTrial({run, index}, states[index]));
    // The store keeps a trial's assessment as its fields in result.json.
    const Json& arms_race = trials.back()["arms_race"];
    judged += arms_race.is_null() ? 0 : 1;
    passed += arms_race == true ? 1 : 0;
  }
  const Arm main = Arm::Main({run, 0}, states[0]);
  const std::span<const State> compared = Compared(main.config, states);
  AGON_ASSIGN_OR_RETURN(const Matrix cross_play, ReadCrossPlay(results.first(compared.size()),
                                                               main.config.matrix_episodes()));
  AGON_ASSIGN_OR_RETURN(const std::vector<ArmGains> arms,
                        compared.empty()
                            ? std::vector<ArmGains>()
                            : ReadGains(run, compared, results.subspan(compared.size())));
  const Verdict verdict = Judge(arms.empty() ? ArmGains() : arms[0], arms);

  std::vector<std::string> conclusions = ProbeConclusions(main.config, states);
  if (!compared.empty()) {
    conclusions.push_back("cross-play delta " + DescribeInterval(CrossPlayDelta(cross_play)) +
                          "; a 95% interval over episodes");
    std::ranges::move(GainConclusions(arms), std::back_inserter(conclusions));
  }
  if (Players(main.config).size() == kSides.size()) {
    conclusions.push_back(absl::StrCat("verdict ", verdict.name, ": ", verdict.reason));
  }
  return Json{{"conclusions", conclusions},
              {"verdict", verdict.name},
              {"judged_seeds", judged},
              {"arms_race_seeds", passed},
              {"held_out", AllHeldOut(main.config, states)},
              {"cross_play", CrossPlayAsJson(cross_play, states[0])},
              {"cross_seed", arms.empty() ? Json() : GainsAsJson(arms[0])},
              {"controls", ControlsAsJson(main, states, arms)},
              {"trials", trials}};
}

}  // namespace agon::coevolution

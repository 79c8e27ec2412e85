#include "methods/coevolution/campaign.h"

#include "absl/strings/str_format.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/tables.h"

namespace agon::coevolution {
namespace {

constexpr int kSeedsForVerdict = 4;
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
  json.update(CurrentAssessment(trial, state));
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

Json AllHeldOut(std::span<const State> states) {
  constexpr size_t kCells = kProbeDetectionRadii.size();
  return {{"prey", HeldOutAsJson(HeldOut(states, kPrey))},
          {"prey_damage_radius_0", HeldOutAsJson(HeldOut(states, kPrey, 0, kCells))},
          {"prey_damage_radius_1", HeldOutAsJson(HeldOut(states, kPrey, kCells, kCells))},
          {"predator", HeldOutAsJson(HeldOut(states, kPredator))}};
}

// Empty without cross-play.
absl::StatusOr<Matrix> ReadCrossPlay(Results rows, int episodes) {
  Matrix successes;
  for (const v1::TaskResult& row : rows) {
    AGON_ASSIGN_OR_RETURN(successes.emplace_back(),
                          ReadWins(kPrey, row, static_cast<int>(rows.size()), episodes));
  }
  return successes;
}

Json CrossPlayAsJson(const Matrix& successes) {
  if (successes.empty()) return nullptr;
  const Interval delta = CrossPlayDelta(successes);
  return {{"delta", ToJson(delta)},
          {"pair_specific", delta.estimate <= kPairSpecificDelta},
          {"prey_success", CellIntervals(successes)}};
}

std::vector<std::string> Conclusions(std::span<const State> states, const Matrix& cross_play,
                                     int judged, int passed) {
  std::vector<std::string> lines;
  if (const std::optional<HeldOutScores> prey = HeldOut(states, kPrey)) {
    lines.push_back(absl::StrFormat(
        "held-out prey success %s, from %s at the start%s; latest's, in the default world",
        DescribeInterval(prey->end), DescribeInterval(prey->start),
        states.size() > 1 ? "; 95% intervals over seeds" : ""));
  }
  if (!cross_play.empty()) {
    lines.push_back("cross-play delta " + DescribeInterval(CrossPlayDelta(cross_play)) +
                    "; a 95% interval over episodes");
  }
  if (judged > 0) {
    lines.push_back(absl::StrFormat(
        "verdict %s: an arms race in %d of %d seeds%s", Verdict(judged, passed), passed, judged,
        judged < kSeedsForVerdict ? absl::StrCat("; a verdict needs ", kSeedsForVerdict) : ""));
  }
  return lines;
}

}  // namespace

Tasks CrossPlayTasks(const v1::RunRecord& run, std::span<const State> states) {
  const Config& config = run.config().coevolution();
  if (states.size() < 2 || Players(config).size() < kSides.size()) return {};
  states = states.first(std::min<size_t>(states.size(), kMostMatrixRows));
  std::vector<v1::Series> row;
  for (const State& state : states) {
    row.push_back(Against(config, kPrey, FinalPolicy(state, kPredator), config.matrix_episodes(),
                          DeriveSeed(run.config().seed(), "cross_play")));
  }
  Tasks tasks;
  for (const State& state : states) {
    tasks.push_back(ToTask(SeriesTaskFor(kPrey, FinalPolicy(state, kPrey), row)));
  }
  return tasks;
}

Interval CrossPlayDelta(const Matrix& successes) {
  const auto size = static_cast<double>(successes.size());
  std::vector<double> deltas(successes[0][0].size());
  for (size_t prey = 0; prey < successes.size(); ++prey) {
    for (size_t predator = 0; predator < successes.size(); ++predator) {
      const double weight = prey == predator ? 1 / size : -1 / (size * (size - 1));
      for (size_t i = 0; i < deltas.size(); ++i) deltas[i] += weight * successes[prey][predator][i];
    }
  }
  return MeanInterval(deltas);
}

std::string_view Verdict(int judged, int passed) {
  if (judged < kSeedsForVerdict) return "INCONCLUSIVE";
  if (2 * passed >= judged) return "GO";
  return passed > 0 ? "PIVOT" : "STOP";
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
  AGON_ASSIGN_OR_RETURN(const Matrix cross_play,
                        ReadCrossPlay(results, run.config().coevolution().matrix_episodes()));
  return Json{{"conclusions", Conclusions(states, cross_play, judged, passed)},
              {"verdict", Verdict(judged, passed)},
              {"judged_seeds", judged},
              {"arms_race_seeds", passed},
              {"held_out", AllHeldOut(states)},
              {"cross_play", CrossPlayAsJson(cross_play)},
              {"trials", trials}};
}

}  // namespace agon::coevolution

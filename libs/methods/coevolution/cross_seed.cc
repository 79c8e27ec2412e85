#include "methods/coevolution/cross_seed.h"

namespace agon::coevolution {
namespace {

// The verdict rests on this one cell, so it is played more often than a matrix's.
int EpisodesOf(const Config& config, Side side) {
  constexpr int kCells = 5;
  return kCells * MatrixEpisodes(config, side);
}

// The main arm, and then its controls.
std::vector<Arm> ArmsOf(const v1::RunRecord& run, std::span<const State> states, int trial) {
  std::vector<Arm> arms = {Arm::Main({run, trial}, states[trial])};
  std::ranges::move(arms[0].Controls(), std::back_inserter(arms));
  return arms;
}

v1::PolicyName FinalOf(const Arm& arm, const State& main, Side side) {
  return FinalPolicy(arm.control.empty() ? main : StateOf(arm, main), side);
}

Opposition Strangers(std::span<const Arm> arms, std::span<const State> states, int trial, Side of) {
  Opposition strangers;
  for (int other = 0; other < std::ssize(states); ++other) {
    for (const Arm& arm : arms) {
      if (other == trial || (!arm.control.empty() && !SettingsOf(arm.config, of).evolves)) continue;
      strangers.population.push_back(FinalOf(arm, states[other], of));
    }
  }
  return strangers;
}

}  // namespace

// By trial and side: a task for the first policy, and then one for each arm.
Tasks CrossSeedTasks(const v1::RunRecord& run, std::span<const State> states) {
  Tasks tasks;
  for (int trial = 0; trial < std::ssize(states); ++trial) {
    const std::vector<Arm> arms = ArmsOf(run, states, trial);
    const Arm& main = arms[0];
    for (const Side side : kSides) {
      const v1::Series series =
          DrawSeries(main.config, side, Strangers(arms, states, trial, Other(side)),
                     EpisodesOf(main.config, side), DeriveSeed(main.seed, "cross seed", side));
      const auto play = [&](const v1::PolicyName& policy) {
        tasks.push_back(ToTask(SeriesTaskFor(main, side, policy, {&series, 1})));
      };
      play(Named(states[trial].sides(side).start()));
      for (const Arm& arm : arms) play(FinalOf(arm, states[trial], side));
    }
  }
  return tasks;
}

absl::StatusOr<std::vector<ArmGains>> ReadGains(const v1::RunRecord& run,
                                                std::span<const State> states, Results results) {
  std::vector<ArmGains> all;
  for (const Arm& arm : ArmsOf(run, states, 0)) {
    all.push_back(
        {arm.control,
         {SettingsOf(arm.config, kPrey).evolves, SettingsOf(arm.config, kPredator).evolves}});
  }
  const auto next_score = [&](Side side) -> absl::StatusOr<double> {
    AGON_ASSIGN_OR_RETURN(const Tallies tallies,
                          TalliesOf(results[0], 1, EpisodesOf(run.config().coevolution(), side)));
    results = results.subspan(1);
    return Mean(WinsOf(side, tallies[0]));
  };
  for (size_t trial = 0; trial < states.size(); ++trial) {
    for (const Side side : kSides) {
      AGON_ASSIGN_OR_RETURN(const double at_start, next_score(side));
      for (ArmGains& arm : all) {
        AGON_ASSIGN_OR_RETURN(const double at_end, next_score(side));
        arm.gains[side].push_back(at_end - at_start);
      }
    }
  }
  return all;
}

}  // namespace agon::coevolution

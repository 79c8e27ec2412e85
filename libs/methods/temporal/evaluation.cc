#include "methods/temporal/evaluation.h"

#include "base/random.h"
#include "methods/nashconv/estimates.h"
#include "methods/temporal/strategies.h"
#include "methods/temporal/task_kinds.h"

namespace agon::temporal {
namespace {

// Plays the task's episodes with the profile, records the first ones, and shows `visit` each seed
// and ending.
absl::StatusOr<TaskOutput> PlayProfile(const v1::TemporalEpisodesTask& task, const Setup& setup,
                                       const Profile* profile, const std::stop_token& stop,
                                       const std::function<void(uint64_t, const Ending&)>& visit) {
  const Strategies strategies = StrategiesOf(profile);
  TaskOutput output;
  for (int n = task.first_episode(); n < task.first_episode() + task.episodes(); ++n) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    const uint64_t seed = DeriveSeed(task.seed(), "episode", n);
    if (n >= kRecordedEpisodes || task.unrecorded()) {
      visit(seed, PlayEpisode(setup.game, strategies, seed));
      continue;
    }
    v1::GameRecord& record = output.games.emplace_back();
    record.set_id(task.first_game() + n);
    record.set_generation(task.generation());
    record.set_model(task.model());
    visit(seed, PlayAndRecord(setup, strategies, seed, record));
  }
  return output;
}

Strategies WithOneFrom(const Profile* others, const Profile* one, int agent) {
  Strategies strategies = StrategiesOf(others);
  strategies[agent] = StrategiesOf(one)[agent];
  return strategies;
}

}  // namespace

absl::StatusOr<TaskOutput> PlayDeviations(const v1::TemporalEpisodesTask& task, const Setup& setup,
                                          const Profile* profile,
                                          std::span<const Profile> deviations,
                                          const std::stop_token& stop) {
  const int agents = setup.game.agents();
  if (std::ssize(deviations) != agents) return absl::InternalError("each agent needs a deviation");
  v1::DeviationResult result;
  for (int i = 0; i < agents; ++i) result.add_agents();
  const auto deviate = [&](uint64_t seed, const Ending& baseline) {
    for (int i = 0; i < agents; ++i) {
      const Ending ending = PlayEpisode(setup.game, WithOneFrom(profile, &deviations[i], i), seed);
      nashconv::AddPair(baseline.Return(i, setup.scored), ending.Return(i, setup.scored),
                        *result.mutable_agents(i));
    }
  };
  AGON_ASSIGN_OR_RETURN(TaskOutput output, PlayProfile(task, setup, profile, stop, deviate));
  output.payload = result.SerializeAsString();
  return output;
}

absl::StatusOr<TaskOutput> PlaySatisfaction(const v1::TemporalEpisodesTask& task,
                                            const Setup& setup, const Profile* profile,
                                            const std::stop_token& stop) {
  const int agents = setup.game.agents();
  v1::SatisfactionResult result;
  result.mutable_patterns()->Resize(1 << agents, 0);
  for (int i = 0; i < agents; ++i) result.add_agents();
  const auto count = [&](uint64_t seed, const Ending& ending) {
    const StepResult uniform = PlayEpisode(setup.game, {}, seed).last_step;
    int pattern = 0;
    for (int i = 0; i < agents; ++i) {
      pattern |= static_cast<int>(ending.last_step.satisfied[i]) << i;
      const StepResult alone =
          PlayEpisode(setup.game, WithOneFrom(nullptr, profile, i), seed).last_step;
      v1::SatisfactionResult::Agent& sums = *result.mutable_agents(i);
      sums.set_shaped_return(sums.shaped_return() + ending.shaped_returns[i]);
      sums.set_trained_among_uniform(sums.trained_among_uniform() +
                                     static_cast<int>(alone.satisfied[i]));
      sums.set_uniform_among_uniform(sums.uniform_among_uniform() +
                                     static_cast<int>(uniform.satisfied[i]));
    }
    result.set_patterns(pattern, result.patterns(pattern) + 1);
  };
  AGON_ASSIGN_OR_RETURN(TaskOutput output, PlayProfile(task, setup, profile, stop, count));
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace agon::temporal

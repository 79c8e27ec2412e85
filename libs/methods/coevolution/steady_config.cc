#include "methods/coevolution/steady_config.h"

#include "config/render.h"

namespace agon::coevolution {
namespace {

// Less the keys that say only how long to train, or what to measure.
v1::Config WayOfTraining(const Config& config) {
  v1::Config whole;
  Config& keys = *whole.mutable_coevolution() = config;
  keys.clear_generation_pairs();
  keys.clear_controls();
  keys.clear_matrix_episodes();
  keys.clear_best_response_generations();
  return whole;
}

std::vector<KeyChange> ChangesSinceStart(const Config& config, const State& state) {
  return ChangedKeys(WayOfTraining(state.steady_config()), WayOfTraining(config));
}

}  // namespace

void NoteConfig(const Config& config, State& state) {
  if (state.sides().empty()) {
    *state.mutable_steady_config() = config;
  } else if (state.has_steady_config() && !ChangesSinceStart(config, state).empty()) {
    state.clear_steady_config();
  }
}

absl::Status CheckControlsCompare(const Config& config, const State& state) {
  if (!config.controls() || state.sides().empty()) return absl::OkStatus();
  const std::string_view rule = "controls must train as their run did, so ";
  if (!state.has_steady_config()) {
    return absl::InvalidArgumentError(
        absl::StrCat(rule, "they cannot be added to a run whose keys have changed, or that an ",
                     "older release began; start a new run"));
  }
  const std::vector<KeyChange> changes = ChangesSinceStart(config, state);
  if (changes.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(rule, changes[0].key, " cannot change while coevolution.controls is true"));
}

bool OutlastsItsSchedules(const Config& config, const State& state) {
  if (InArena(config) || !state.has_steady_config()) return false;
  const auto ends_early = [&](const auto& side) {
    return int64_t{config.generation_pairs()} * config.k_per_block() * side.learn_episodes() >
           side.decay_episodes();
  };
  return config.generation_pairs() > state.steady_config().generation_pairs() &&
         (ends_early(config.prey()) || ends_early(config.predator()));
}

}  // namespace agon::coevolution

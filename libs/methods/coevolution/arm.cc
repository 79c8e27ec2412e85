#include "methods/coevolution/arm.h"

namespace agon::coevolution {

Arm Arm::Main(const Trial& trial, const State& state) {
  const Config& config = trial.config().coevolution();
  return {.config = config,
          .seed = trial.seed(),
          .pairs = config.generation_pairs() + state.retry().extra_updates(),
          .checkpoint_every = trial.config().checkpoint_every(),
          .packed_files = trial.run.packed_files(),
          .initial_model =
              state.adopted_model().empty() ? trial.run.initial_model() : state.adopted_model(),
          .folder = trial.folder()};
}

std::string Arm::Checkpoint(std::string_view name) const {
  return absl::StrCat("checkpoints/", folder, name, ".safetensors");
}

std::string Arm::Checkpoint(Side side, std::string_view name) const {
  return Checkpoint(absl::StrCat(NameOf(side), "/", name));
}

std::vector<Arm> Arm::Controls() const {
  std::vector<Arm> controls;
  if (!config.controls()) return controls;
  const auto add = [&](const std::string& name) -> Config& {
    Arm& arm = controls.emplace_back(*this);
    arm.control = name;
    arm.checkpoint_every = 0;
    arm.folder = absl::StrCat(folder, "controls/", name, "/");
    arm.config.clear_controls();
    return arm.config;
  };
  for (const Side side : kSides) {
    Config& frozen = add(absl::StrCat("frozen_", NameOf(side)));
    frozen.set_frozen_side(NameOf(side));
    frozen.mutable_hall_of_fame()->clear_draw();
  }
  if (SettingsOf(config, kPrey).parents + SettingsOf(config, kPredator).parents > 0) {
    Config& changed = add("no_inheritance");
    changed.mutable_prey()->set_inheritance(false);
    changed.mutable_predator()->set_inheritance(false);
  }
  if (config.hall_of_fame().share() > 0) {
    v1::HallOfFameConfig& hall = *add("no_hall_of_fame").mutable_hall_of_fame();
    hall.set_share(0);
    hall.clear_draw();
  }
  return controls;
}

}  // namespace agon::coevolution

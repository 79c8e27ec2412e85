#pragma once

// A control may differ from its run in one thing only, so a trial notes whether it has always
// trained in the same way.

#include "methods/coevolution/stages.h"

namespace agon::coevolution {

// Before each stage of training is applied.
void NoteConfig(const Config& config, State& state);

// Refuses controls that would train otherwise than the trial has.
absl::Status CheckControlsCompare(const Config& config, const State& state);

// Whether the run has been extended past the end of schedules that were derived for its length.
bool OutlastsItsSchedules(const Config& config, const State& state);

}  // namespace agon::coevolution

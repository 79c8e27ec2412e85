#pragma once

// A candidate's life: it is sampled, inherits, learns, and is scored.

#include "methods/coevolution/lifetime_ppo.h"
#include "methods/coevolution/series_play.h"

namespace agon::coevolution {

LifetimeSettings LearningSettings(const Config& config, Side side);

// Its sample, plus what its parent's line has learned; with that line's optimiser and schedules.
LearnedState Inherit(const Brain& sample, LearnedState parent, const Brain& parent_sample);

// The payload is a CandidateResult.
absl::StatusOr<TaskOutput> LiveCandidate(const v1::CandidateTask& task, const Fetch& fetch,
                                         const std::stop_token& stop = {});

}  // namespace agon::coevolution

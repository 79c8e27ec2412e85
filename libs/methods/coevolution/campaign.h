#pragma once

// What a run's trials show together.

#include <span>

#include "methods/coevolution/assessment.h"
#include "methods/coevolution/stages.h"

namespace agon::coevolution {

// The cross-play, of every trial's final prey against every trial's final predator, and then the
// games across seeds on which the verdict rests.
Tasks CampaignTasks(const v1::RunRecord& run, std::span<const State> states);

// The prey's wins against their own predator, less those against the others. Needs two rows.
Interval CrossPlayDelta(const Matrix& wins);

// The fields of result.json. `results` answer CampaignTasks.
absl::StatusOr<Json> SummarizeCampaign(const v1::RunRecord& run, std::span<const State> states,
                                       Results results);

}  // namespace agon::coevolution

#pragma once

// What a run's trials show together.

#include <span>
#include <string_view>

#include "methods/coevolution/assessment.h"
#include "methods/coevolution/stages.h"

namespace agon::coevolution {

// Every trial's final prey against every trial's final predator.
Tasks CrossPlayTasks(const v1::RunRecord& run, std::span<const State> states);

// The prey's success against their own predator, less that against the others. Needs two rows.
Interval CrossPlayDelta(const Matrix& successes);

// GO, PIVOT, STOP or INCONCLUSIVE, from the trials that could be judged and those that passed.
std::string_view Verdict(int judged, int passed);

// The fields of result.json. `results` answer CrossPlayTasks.
absl::StatusOr<Json> SummarizeCampaign(const v1::RunRecord& run, std::span<const State> states,
                                       Results results);

}  // namespace agon::coevolution

#pragma once

// One generation of a side, in training or in a best response: its candidates, and then the
// search's step.

#include <string>
#include <vector>

#include "methods/coevolution/series.h"

namespace agon::coevolution {

// Such as "prey-g3-c7".
std::string IdOf(Side side, int generation, int index);

// The candidate whose learning the next generation's `child` inherits, or null.
const v1::Candidate* ParentOf(const Config& config, Side side, const v1::Evolution& evolution,
                              int child);

// A fresh search around the champion or, if there is none, the side's present mean.
v1::SearchPoint Restart(const Config& config, Side side, const v1::CoevolutionSide& state);

// All candidates meet the same opponents in the same episodes.
Tasks CandidateTasks(const Arm& arm, Side side, const v1::Evolution& evolution,
                     const Opposition& opposition, uint64_t seed);

struct Scored {
  v1::Candidate candidate;
  v1::CandidateResult result;
};

// Makes the results the last generation. Returns them in their own order.
absl::StatusOr<std::vector<Scored>> ApplyCandidates(const Config& config, Side side,
                                                    Results results, v1::Evolution& evolution);

// By fitness, then by its tie-break, and then the earlier.
bool RanksAbove(const v1::Candidate& a, const v1::Candidate& b);

v1::TaskSpec SearchStepTask(Side side, const v1::Evolution& evolution);
absl::Status ApplySearchStep(const v1::TaskResult& result, v1::Evolution& evolution);

// Adds the artifacts that it names.
void Keep(const v1::Candidate& candidate, std::vector<std::string>& keep);
void Keep(const v1::Evolution& evolution, std::vector<std::string>& keep);

}  // namespace agon::coevolution

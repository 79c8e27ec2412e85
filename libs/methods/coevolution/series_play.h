#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "methods/coevolution/artifacts.h"

namespace agon::coevolution {

// Gives a policy for one player of one episode.
using PolicyMaker = std::function<std::unique_ptr<Policy>()>;

// The process keeps the brains that it used last, since a generation's tasks share their opponents.
absl::StatusOr<PolicyMaker> LoadPolicy(const Fetch& fetch, const v1::PolicyName& name, Side side,
                                       const v1::CoevolutionHistory& history);

struct SeriesOptions {
  // Names the champions.
  v1::CoevolutionHistory history;
  std::function<void(bool last)> after_episode;
  // Gets each episode, without its id.
  std::vector<v1::GameRecord>* records = nullptr;
  std::stop_token stop;
};

// `own` fills every slot of `side`.
absl::StatusOr<v1::Tally> PlaySeries(const Fetch& fetch, const SidedGame& game,
                                     const v1::Series& series, Side side, const PolicyMaker& own,
                                     const SeriesOptions& options = {});

}  // namespace agon::coevolution

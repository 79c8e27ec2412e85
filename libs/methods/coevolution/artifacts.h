#pragma once

// How handlers read what their tasks name. An artifact that is missing is an error, never a fresh
// start.

#include <functional>

#include "learn/sep_cma.h"
#include "methods/coevolution/sided_game.h"
#include "schedule/plan.h"
#include "schedule/task_handler.h"

namespace agon::coevolution {

inline constexpr int kHistoryVersion = 1;

using Fetch = std::function<absl::StatusOr<std::string>(const std::string& artifact)>;

inline Fetch FetchFor(const TaskContext& context) {
  return [&context](const std::string& artifact) { return context.Download(artifact); };
}

// `file` is empty unless the config names a game file.
absl::StatusOr<std::shared_ptr<const SidedGame>> FetchGame(const Fetch& fetch, const Config& config,
                                                           const std::string& file);

absl::StatusOr<LearnedState> LoadBrain(const Fetch& fetch, const std::string& artifact,
                                       const BrainShape& shape);

absl::StatusOr<SepCma> LoadSearch(const Fetch& fetch, const v1::SearchPoint& point,
                                  const BrainShape& shape);

// An empty one for no artifact.
absl::StatusOr<v1::CoevolutionHistory> LoadHistory(const Fetch& fetch, const std::string& artifact);

}  // namespace agon::coevolution

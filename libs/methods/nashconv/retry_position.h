#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "agon/v1/nashconv.pb.h"
#include "methods/nashconv/training_plan.h"

namespace agon::nashconv {

enum class Phase : uint8_t {
  kTraining,
  kMeasuringProgress,
  kMeasuringLatest,
  kMeasuringBest,
  kFinal
};

// Where a trial of a RetryPlan stands. It follows from the state and the config, which may change
// between stages.
struct Position {
  // With the retry begun, if one is due.
  v1::RetryState state;
  Phase phase = Phase::kTraining;
  // The finished measurements of the final models.
  std::optional<v1::NashConvMeasurement> latest;
  std::optional<v1::NashConvMeasurement> best;
  bool best_is_latest = true;

  bool retried() const { return state.retry().extra_updates() > 0; }
  // Such a retry is never stored, so the trial can still be extended.
  bool skipped() const { return state.has_retry() && !retried(); }
};

inline bool MayRetry(const Trial& trial) {
  return !trial.run.measure_only() && trial.config().nashconv_auto_resume();
}

// Fills in the measurements of `at`, whose training is complete, and sets its phase to what is left
// to do, short of a retry.
absl::Status FindMeasurements(const TrainingPlan& inner, const Trial& trial, Position& at);

absl::StatusOr<Position> Locate(const TrainingPlan& inner, const Trial& trial,
                                const std::string& state);

}  // namespace agon::nashconv

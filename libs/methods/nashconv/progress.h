#pragma once

#include "methods/nashconv/retry_position.h"

// The measurements that `nashconv.every` asks for during training.
namespace agon::nashconv {

// For a trial in training. If its newest model is due, this sets the phase to measure it.
absl::Status FindDueMeasurement(const TrainingPlan& inner, const Trial& trial, Position& at);

// Closes a stage of that measurement.
absl::StatusOr<Transition> AdvanceProgress(const TrainingPlan& inner, const Trial& trial,
                                           std::span<const v1::TaskResult> results, Position& at);

// Adds a finished measurement of the newest model to the stage's row, and keeps that model if it is
// the least exploitable so far.
absl::Status NoteProgress(const TrainingPlan& inner, const Trial& trial,
                          const v1::NashConvMeasurement& measurement, Position& at,
                          Transition& next);

// After a stage of training or of such a measurement: makes the least exploitable model best.
absl::Status KeepLowestAsBest(const TrainingPlan& inner, const Trial& trial, Position& at,
                              Transition& next);

}  // namespace agon::nashconv

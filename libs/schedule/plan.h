#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "agon/v1/run.pb.h"
#include "agon/v1/tasks.pb.h"
#include "base/json.h"
#include "base/status.h"

namespace agon {

// One seed of a run.
struct Trial {
  const v1::RunRecord& run;
  int index;

  const v1::Config& config() const { return run.config(); }
  int64_t seed() const { return config().seed() + index; }

  // Where its files go: "seed-N/", or "" if the run has no other trial.
  std::string folder() const {
    return config().num_runs() > 1 ? absl::StrCat("seed-", seed(), "/") : "";
  }

  // The view that links the checkpoint called `name`.
  std::string CheckpointPath(std::string_view name) const {
    return absl::StrCat("checkpoints/", folder(), name, ".safetensors");
  }
};

// What closing a stage leads to.
struct Transition {
  std::string state;
  // Fields for the stage's row in metrics.jsonl.
  Json metrics = Json::object();
  // At most one step for each path.
  std::vector<v1::ViewStep> views;
  // The seconds that the results report, by activity, for the timings in result.json.
  std::map<std::string, double> timings;
};

// What a state means to those who cannot read it.
struct Standing {
  int64_t done = 0;
  int64_t total = 0;
  std::string summary;
  std::vector<std::string> warnings;
  // Flat fields for `agon results`.
  Json figures = Json::object();
  // The artifacts and games that later stages may read. All else may be collected or pruned.
  std::vector<std::string> keep;
  int64_t first_needed_game = 0;
  // The paths of links whose artifacts they may also read.
  std::vector<std::string> needed_links;
};

// A method's schedule, as pure functions: no clock, thread, socket or artifact. A state is opaque
// bytes that do not grow with the run; every trial starts from the empty one. A plan may wrap
// another by holding its state inside its own.
class Plan {
 public:
  virtual ~Plan() = default;

  // The tasks of the stage that `state` opens, each with a kind, role and payload. None once the
  // trial is complete.
  virtual absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                          const std::string& state) const = 0;

  // Those of the next stage's tasks that are settled already, so that agents need not wait for this
  // one's last. They are in the places that they will have, and the others have no kind. `first` is
  // null unless this stage's first task is a learner's, and done. A wrong guess only wastes work.
  virtual absl::StatusOr<std::vector<v1::TaskSpec>> EarlyTasks(
      const Trial& /*trial*/, const std::string& /*state*/, const v1::TaskResult* /*first*/) const {
    return std::vector<v1::TaskSpec>();
  }

  // `results` answer Tasks(trial, state), in order.
  virtual absl::StatusOr<Transition> Advance(const Trial& trial, const std::string& state,
                                             std::span<const v1::TaskResult> results) const = 0;

  virtual absl::StatusOr<Standing> Describe(const Trial& trial, const std::string& state) const = 0;

  // What stops a trial that has reached `state` from going on under its config.
  virtual absl::Status CheckResumable(const Trial& /*trial*/, const std::string& /*state*/) const {
    return absl::OkStatus();
  }

  // The closing stage, which sees every trial's final state.
  virtual absl::StatusOr<std::vector<v1::TaskSpec>> ClosingTasks(
      const v1::RunRecord& /*run*/, std::span<const std::string> /*states*/) const {
    return std::vector<v1::TaskSpec>();
  }

  // Fields for result.json. `results` answer ClosingTasks.
  virtual absl::StatusOr<Json> Summarize(const v1::RunRecord& run,
                                         std::span<const std::string> states,
                                         std::span<const v1::TaskResult> results) const = 0;
};

// The payload is hashed, so it must hold no map: a map's bytes have no fixed order.
inline v1::TaskSpec MakeTask(const char* kind, v1::Role role,
                             const google::protobuf::Message& payload) {
  v1::TaskSpec task;
  task.set_kind(kind);
  task.set_role(role);
  task.set_payload(payload.SerializeAsString());
  return task;
}

// Reads a state or a payload.
template <typename Proto>
absl::StatusOr<Proto> Unpack(const std::string& bytes) {
  Proto message;
  if (message.ParseFromString(bytes)) return message;
  return absl::DataLossError(absl::StrCat("cannot read a ", message.GetTypeName()));
}

}  // namespace agon

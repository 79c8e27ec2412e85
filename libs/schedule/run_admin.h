#pragma once

#include <span>
#include <string>

#include "agon/v1/coordinator.pb.h"
#include "config/render.h"
#include "schedule/method.h"
#include "store/store.h"

namespace agon {

// What people do to runs. It works on the store alone, so it serves a coordinator and a stopped run
// alike. A call that fails changes nothing.
class RunAdmin {
 public:
  RunAdmin(Store& store, const Methods& methods) : store_(store), methods_(methods) {}

  absl::Status Submit(const v1::SubmitRunRequest& request);

  // Clears trials' failures and changes the config. A finished run stays finished unless that gives
  // it more work.
  absl::Status Resume(const v1::ResumeRunRequest& request);
  absl::Status Pause(const std::string& run_id);
  absl::Status Cancel(const std::string& run_id);
  // Does nothing unless the run is running.
  absl::Status Fail(const std::string& run_id, std::string_view reason);

 private:
  absl::Status Halt(const std::string& run_id, v1::RunState state);

  Store& store_;
  const Methods& methods_;
};

// The config with which `request` would have the run go on.
absl::StatusOr<v1::Config> ResumedConfig(const Methods& methods, const v1::RunRecord& run,
                                         const v1::ResumeRunRequest& request, GameTrial trial);

// ChangedKeys, less those that `wanted` leaves for the coordinator to settle.
std::vector<KeyChange> ChangesFromSettled(const v1::Config& stored, const v1::Config& wanted);

// An update to the run's next revision, which also rewrites config.yaml.
v1::UpdateRunRequest NextRevision(const std::string& run_id, v1::RunRecord run);

}  // namespace agon

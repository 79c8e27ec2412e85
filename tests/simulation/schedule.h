#pragma once

#include <map>
#include <string>
#include <vector>

#include "schedule/task_handler.h"
#include "tests/simulation/outcome.h"
#include "tests/simulation/store_client.h"

namespace agon::simulation {

// Runs one tiny config of each method under seeded faults. Only one may be in use at a time.
//
// Each config is first run without faults, with the real handlers, whose reads and outputs are
// kept. Under faults, a task makes those reads again and gives that output, which costs next to
// nothing. A task that was not seen then is run for real.
class Simulator {
 public:
  struct Course {
    std::string method;
    // Simulated.
    absl::Duration duration;
    // Results that the store took before their stage had opened.
    int64_t early_results = 0;
    // Depends on every draw that the schedule has made.
    uint64_t fingerprint = 0;
  };

  static absl::StatusOr<Simulator> Prepare();

  // Fails unless the run finishes once the faults are over, with the same bytes as without them,
  // and the store has kept every promise.
  absl::StatusOr<Course> Run(uint64_t seed);

 private:
  struct RecordedTask {
    StoreClient::Reads reads;
    TaskOutput output;
  };

  struct Scenario {
    v1::Config config;
    // By digest.
    std::map<std::string, RecordedTask> tasks;
    Outcome outcome;
    absl::Duration duration;
  };

  // Without faults, it records the scenario.
  static absl::StatusOr<Course> Play(Scenario& scenario, uint64_t seed, bool with_faults);
  static TaskHandlers Replaying(TaskHandlers real, Scenario& scenario, bool records,
                                Scheduler& scheduler);

  std::vector<Scenario> scenarios_;
};

}  // namespace agon::simulation

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "methods/tasks.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/test_cluster.h"

namespace agon {

// Whole runs with the real plans and handlers, in this process.
class TrainingTest : public testing::Test {
 protected:
  v1::RunStatus Train(const std::string& run_id, const v1::Config& config) {
    EXPECT_OK(cluster_.Submit(run_id, config));
    return cluster_.WaitForEnd(run_id);
  }

  std::string Bytes(const std::string& run_id, const std::string& name) {
    return cluster_.store().ReadView(run_id, "checkpoints/" + name + ".safetensors").value();
  }

  Json Result(const std::string& run_id) {
    return Json::parse(cluster_.store().ReadView(run_id, "result.json").value());
  }

  // The metrics of a run that should finish, without their times.
  std::string History(const std::string& run_id, const v1::Config& config) {
    const v1::RunStatus status = Train(run_id, config);
    EXPECT_EQ(status.state(), "finished") << status.reason();
    std::vector<Json> rows = cluster_.Metrics(run_id);
    for (Json& row : rows) {
      row.erase("seconds");
      for (Json& timing : row["timings"]) timing = Json(timing["tasks"]);
    }
    return Dump(rows);
  }

  // Dotted, from within `section`.
  static Words KeysOf(const google::protobuf::Descriptor& section) {
    Words keys;
    for (const Field* field : FieldsOf(section)) {
      if (!IsSection(*field)) keys.emplace_back(field->name());
      for (const std::string& key : IsSection(*field) ? KeysOf(*field->message_type()) : Words()) {
        keys.push_back(JoinKey(field->name(), key));
      }
    }
    return keys;
  }

  TestCluster cluster_{AllMethods()};
  std::unique_ptr<Agent> learner_ = cluster_.AddAgent(v1::ROLE_LEARNER, LearnerTasks());
  std::unique_ptr<Agent> worker_ = cluster_.AddAgent(v1::ROLE_WORKER, WorkerTasks(), 2);
};

}  // namespace agon

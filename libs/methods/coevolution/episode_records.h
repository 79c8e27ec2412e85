#pragma once

#include "agon/v1/records.pb.h"
#include "base/json.h"
#include "base/status.h"
#include "play/arena_play.h"

namespace agon::coevolution {

// Writes an episode into a record. The players are the prey and then the predators. A score is a
// prey's foods or a predator's kills; a return is 1 for a prey that succeeds, or the kills.
class Recorder final : public ArenaWatcher {
 public:
  explicit Recorder(v1::GameRecord& record) : record_(record) {}

  void OnAction(int action) override { record_.add_actions(action); }
  void OnStep(const predator_prey::Arena& arena) override;

 private:
  v1::GameRecord& record_;
};

// Replays a record. Gives its fields for `agon games`, or says what is wrong with it.
absl::StatusOr<Json> DescribeRecord(const predator_prey::Rules& rules, const v1::GameRecord& record,
                                    bool with_boards = false);

}  // namespace agon::coevolution

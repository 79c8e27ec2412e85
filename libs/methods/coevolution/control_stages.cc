// Each control is the same blocks under another config, with its state inside the main arm's.

#include <algorithm>

#include "methods/coevolution/stages.h"

namespace agon::coevolution {

const State& StateOf(const Arm& control, const State& main) {
  const auto found =
      std::ranges::find(main.controls(), control.control, &v1::CoevolutionControl::name);
  return found == main.controls().end() ? State::default_instance() : found->state();
}

Tasks ControlTasks(const Arm& main, const State& state) {
  Tasks tasks;
  for (const Arm& control : main.Controls()) {
    std::ranges::move(BlockTasks(control, StateOf(control, state)), std::back_inserter(tasks));
  }
  return tasks;
}

absl::StatusOr<Transition> ApplyControls(const Arm& main, Results results, State& state) {
  Transition next;
  for (const v1::TaskResult& result : results) next.timings["controls"] += result.wall_seconds();
  google::protobuf::RepeatedPtrField<v1::CoevolutionControl> after;
  for (const Arm& control : main.Controls()) {
    v1::CoevolutionControl& own = *after.Add();
    own.set_name(control.control);
    *own.mutable_state() = StateOf(control, state);
    const size_t tasks = BlockTasks(control, own.state()).size();
    if (tasks == 0) continue;
    AGON_ASSIGN_OR_RETURN(Transition step,
                          ApplyBlock(control, results.first(tasks), *own.mutable_state()));
    results = results.subspan(tasks);
    if (!step.metrics.empty()) next.metrics["controls"][control.control] = std::move(step.metrics);
    std::ranges::move(step.views, std::back_inserter(next.views));
  }
  *state.mutable_controls() = std::move(after);
  return next;
}

}  // namespace agon::coevolution

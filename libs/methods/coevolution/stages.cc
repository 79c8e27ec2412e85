#include "methods/coevolution/stages.h"

#include "methods/coevolution/tables.h"
#include "methods/coevolution/task_kinds.h"
#include "store/store.h"

namespace agon::coevolution {

int64_t GenerationsPerPair(const Config& config) {
  return config.k_per_block() * std::ssize(EvolvingSides(config));
}

int64_t GenerationsDone(const State& state) {
  int64_t done = 0;
  for (const v1::CoevolutionSide& side : state.sides()) done += side.evolution().generations();
  return done;
}

bool HasAllBlocks(const Arm& arm, const State& state) {
  return !state.sides().empty() && state.block() / 2 >= arm.pairs;
}

std::pair<double, double> WinRangeOf(const State& state) {
  if (!state.has_win_range()) return {0, 1};
  return {state.win_range().least(), state.win_range().most()};
}

v1::PolicyName FinalPolicy(const State& state, Side side) {
  const v1::CoevolutionSide& own = state.sides(side);
  return Named(own.has_champion() ? own.champion().learned() : own.start());
}

v1::TaskSpec StartTask(const Arm& arm, const State& state) {
  v1::CoevolutionStartTask task;
  *task.mutable_config() = arm.config;
  task.mutable_config()->clear_bundle();
  task.set_trial_seed(arm.seed);
  task.set_packed_files(arm.packed_files);
  task.set_initial_model(arm.initial_model);
  task.set_whole_model(state.adopted());
  return MakeTask(kStart, v1::ROLE_LEARNER, task);
}

absl::StatusOr<Transition> ApplyStart(const Arm& arm, Results results, State& state) {
  AGON_ASSIGN_OR_RETURN(const auto start, Unpack<v1::CoevolutionStartResult>(results[0].payload()));
  if (start.sides_size() != kSides.size()) return absl::DataLossError("a side has no start");
  const Config& config = arm.config;
  *state.mutable_sides() = start.sides();
  *state.mutable_held_out() = start.held_out();
  if (start.has_win_range()) *state.mutable_win_range() = start.win_range();
  state.set_block(EvolvingSides(config)[0]);
  state.set_phase(State::PHASE_EVALUATE);

  Transition next{.views = TableHeaders(arm)};
  Json& row = next.metrics["start"];
  for (const Side side : kSides) row[NameOf(side)] = start.sides(side).origin();
  if (start.batches() > 0) {
    row["imitation"] = {{"batches", start.batches()}, {"agreement", start.agreement()}};
  }
  for (const Side side : Players(config)) {
    for (const char* name : {"start", "best"}) {
      next.views.push_back(LinkView(arm.Checkpoint(side, name), start.sides(side).start()));
    }
  }
  return next;
}

}  // namespace agon::coevolution

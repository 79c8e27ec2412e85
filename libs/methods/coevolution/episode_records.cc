#include "methods/coevolution/episode_records.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace agon::coevolution {
namespace {

using predator_prey::Fate;
using predator_prey::Prey;
using Names = std::span<const std::string_view>;

constexpr std::array<std::string_view, 5> kFates = {"playing", "success", "killed", "starved",
                                                    "timeout"};
constexpr std::array<std::string_view, 4> kPreyMoves = {"forward", "left", "right", "stay"};
constexpr std::array<std::string_view, 5> kPredatorMoves = {"stay", "up", "down", "left", "right"};

std::string_view NameOf(Fate fate) { return kFates[static_cast<size_t>(fate)]; }

void RecordEnd(const predator_prey::Arena& arena, v1::GameRecord& record) {
  for (const Prey& prey : arena.prey()) record.add_returns(prey.fate == Fate::kSuccess ? 1 : 0);
  for (const auto& predator : arena.predators()) {
    record.add_returns(static_cast<float>(predator.kills));
  }
  const auto most = [&](Fate fate) {
    return 2 * std::ranges::count(arena.prey(), fate, &Prey::fate) > std::ssize(arena.prey());
  };
  record.set_outcome("draw");
  if (most(Fate::kSuccess)) record.set_outcome("prey_win");
  if (most(Fate::kKilled)) record.set_outcome("predators_win");
  record.set_end_reason(NameOf(std::ranges::max(arena.prey(), {}, &Prey::steps).fate));
}

// O is a prey, X a predator and * a food. Up is towards greater y.
std::string Draw(const predator_prey::Arena& arena) {
  const int size = arena.rules().size;
  std::vector<std::string> rows(size, absl::StrJoin(std::vector<std::string_view>(size, "."), " "));
  const auto mark = [&](predator_prey::Cell cell, char symbol) {
    rows[size - 1 - cell.y][size_t{2} * cell.x] = symbol;
  };
  for (const predator_prey::Cell food : arena.foods()) mark(food, '*');
  for (const predator_prey::Cell prey : arena.living()) mark(prey, 'O');
  for (const auto& predator : arena.predators()) mark(predator.cell, 'X');
  return absl::StrJoin(rows, "\n") + "\n";
}

}  // namespace

void RecordAction(const predator_prey::Arena& arena, int action, v1::GameRecord& record) {
  record.add_actions(action);
  // Each step that is over has a row of scores.
  const auto players = std::ssize(arena.prey()) + std::ssize(arena.predators());
  if (record.scores_size() == arena.step() * players) return;
  for (const Prey& prey : arena.prey()) record.add_scores(static_cast<float>(prey.foods));
  for (const auto& predator : arena.predators()) {
    record.add_scores(static_cast<float>(predator.kills));
  }
  if (arena.over()) RecordEnd(arena, record);
}

absl::StatusOr<Json> DescribeRecord(const predator_prey::Rules& rules, const v1::GameRecord& record,
                                    bool with_boards) {
  const auto fault = [&](std::string_view what) {
    return absl::DataLossError(absl::StrCat("game ", record.id(), ": ", what));
  };
  const int players = record.returns_size();
  const int prey = players - rules.predators;
  if (prey < 1 || players + rules.foods >= rules.size * rules.size) {
    return fault("its players do not fit the world");
  }
  v1::GameRecord replayed = record;
  replayed.clear_actions();
  replayed.clear_scores();
  replayed.clear_returns();

  predator_prey::Arena arena(rules, {}, prey, record.chance_seed());
  Json json = {{"moves", Json::array()}, {"scores", Json::array()}};
  if (with_boards) json["boards"].push_back(Draw(arena));
  while (!arena.over()) {
    std::vector<std::vector<std::string_view>> moves(players);
    for (bool step_is_over = false; !step_is_over;) {
      const Names names = arena.mover() < prey ? Names(kPreyMoves) : Names(kPredatorMoves);
      // Stands in 0 for an action that is missing or unknown, which the comparison below then
      // shows.
      const int at = replayed.actions_size();
      int action = at < record.actions_size() ? record.actions(at) : 0;
      if (action < 0 || action >= std::ssize(names)) action = 0;
      moves[arena.mover()].push_back(names[action]);
      step_is_over = arena.Act(action);
      RecordAction(arena, action, replayed);
    }
    if (with_boards) json["boards"].push_back(Draw(arena));
    json["moves"].push_back(absl::StrJoin(moves, "/", [](std::string* out, const auto& own) {
      out->append(own.empty() ? "-" : absl::StrJoin(own, "+"));
    }));
    json["scores"].push_back(
        std::vector<int>(replayed.scores().end() - players, replayed.scores().end()));
  }
  if (replayed.SerializeAsString() != record.SerializeAsString()) {
    return fault("its actions, scores or result differ from the rules'");
  }
  for (const Prey& one : arena.prey()) json["fates"].push_back(NameOf(one.fate));
  return json;
}

}  // namespace agon::coevolution

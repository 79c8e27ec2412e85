#include "absl/strings/str_cat.h"
#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

using grid::Cell;

constexpr int kSide = 9;
constexpr int kPlane = kSide * kSide;
constexpr double kSlipProbability = 0.1;

enum Atom : uint8_t { kGoal, kCollision, kCollided, kCapture };

struct PursuitState {
  std::array<Cell, 3> cells = {{{5, 4}, {1, 2}, {1, 6}}};
  // Whether the next step is the last.
  bool ending = false;
  bool collided = false;
};

bool IsWall(Cell cell) {
  if (cell.row % (kSide - 1) == 0 || cell.column % (kSide - 1) == 0) return true;
  return cell.row == 4 && cell.column != 2 && cell.column != 6;
}

bool IsGoal(Cell cell) { return cell.row > 4 && !IsWall(cell); }

WorldInfo Describe(PursuitVariant variant, int agents) {
  const bool classic = variant == PursuitVariant::kClassic;
  const std::string guard = classic ? "G !goal" : "F capture";
  const std::string intruder = classic ? "F goal & G !collided" : "G !capture & G !collided";
  // By variant and number of intruders: the guard's threshold, and an intruder's.
  constexpr std::array<std::pair<double, double>, 4> kThresholds = {
      {{0.1, 0.75}, {0.5, 0.1}, {0.3, 0.5}, {0.05, 0.8}}};
  const auto [for_guard, for_intruder] = kThresholds[(classic ? 0 : 2) + agents - 2];
  WorldInfo info{.family = "pursuit",
                 .rules_version = 1,
                 .actions = std::vector(agents, grid::CompassActions()),
                 .atoms = {"goal", "collision", "collided", "capture"},
                 .observation_size = agents * kPlane,
                 .enumerable = true,
                 .horizon = 100,
                 .objectives = {absl::StrCat("P >= ", for_guard, " [", guard, "]")},
                 .exclusive = {{guard, intruder}}};
  info.objectives.resize(agents, absl::StrCat("P >= ", for_intruder, " [", intruder, "]"));
  return info;
}

class Pursuit final : public WorldOf<PursuitState> {
 public:
  Pursuit(PursuitVariant variant, int agents)
      : WorldOf(Describe(variant, agents)), variant_(variant), agents_(agents) {}

  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return {-2, 2}; }

 private:
  PursuitState Start(Chance& /*chance*/) const override { return {}; }

  int Disturb(const PursuitState& state, int agent, int action, Chance& chance) const override {
    if (!chance.Happens(kSlipProbability)) return action;
    std::array<int, grid::kStay> open{};
    int count = 0;
    for (int move = 0; move < grid::kStay; ++move) {
      if (!IsWall(state.cells[agent] + grid::CompassOffset(move))) open[count++] = move;
    }
    return open[chance.Pick(count)];
  }

  Effects Advance(PursuitState& state, std::span<const int> actions,
                  Chance& /*chance*/) const override {
    bool goal = false;
    bool collision = false;
    bool capture = false;
    for (int i = 0; i < agents_; ++i) {
      const Cell target = state.cells[i] + grid::CompassOffset(actions[i]);
      if (!IsWall(target)) state.cells[i] = target;
      const std::optional<int> met = grid::AgentAt(std::span(state.cells).first(i), state.cells[i]);
      goal = goal || (i > 0 && IsGoal(state.cells[i]));
      collision = collision || met.has_value();
      capture = capture || met == 0;
    }
    Effects effects{.ends = state.ending};
    state.ending = goal || collision;
    state.collided = state.collided || collision;
    effects.Set(kGoal, goal);
    effects.Set(kCollision, collision);
    effects.Set(kCollided, state.collided);
    effects.Set(kCapture, capture);

    const auto pay = [&](int agent, bool event, float for_event, float otherwise_at_the_end) {
      effects.rewards[agent] += event ? for_event : 0;
      effects.final_rewards[agent] += event ? 0 : otherwise_at_the_end;
    };
    if (variant_ == PursuitVariant::kClassic) {
      pay(0, goal, -1, 1);
      for (int i = 1; i < agents_; ++i) {
        pay(i, goal, 1, 0);
        pay(i, collision, -1, 0);
      }
    } else {
      pay(0, capture, 1, -0.5);
      for (int i = 1; i < agents_; ++i) pay(i, state.collided, -1, 1);
    }
    return effects;
  }

  void Encode(const PursuitState& state, int /*agent*/, Features& features) const override {
    for (int i = 0; i < agents_; ++i) {
      features.push_back({i * kPlane + state.cells[i].row * kSide + state.cells[i].column});
    }
  }

  std::string Draw(const PursuitState& state) const override {
    return grid::DrawMap(kSide, kSide, std::span(state.cells).first(agents_), [](Cell cell) {
      if (IsWall(cell)) return '#';
      return IsGoal(cell) ? '*' : '.';
    });
  }

  const PursuitVariant variant_;
  const int agents_;
};

}  // namespace

std::unique_ptr<World> MakePursuit(PursuitVariant variant, int agents) {
  return std::make_unique<Pursuit>(variant, agents);
}

}  // namespace agon

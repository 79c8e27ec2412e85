#include "games/worlds/grid.h"

namespace agon::grid {
namespace {

std::vector<std::string> Join(std::vector<std::string> names,
                              const std::vector<std::string>& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

}  // namespace

void MoveTogether(std::span<Cell> cells, std::span<const Cell> targets) {
  PerAgent<bool> free{};
  for (size_t i = 0; i < cells.size(); ++i) {
    free[i] = !AgentAt(cells, targets[i]) && std::ranges::count(targets, targets[i]) == 1;
  }
  for (size_t i = 0; i < cells.size(); ++i) {
    if (free[i]) cells[i] = targets[i];
  }
}

std::vector<std::string> CompassActions(const std::vector<std::string>& more) {
  return Join({"left", "right", "up", "down", "stay"}, more);
}

void Yard::Move(std::span<const int> actions) {
  std::array<Cell, 2> targets;
  for (const int i : {0, 1}) {
    const Cell cell = cells[i] + CompassOffset(actions[i]);
    targets[i] = Cell::At(std::clamp<int>(cell.row, 0, 2), std::clamp<int>(cell.column, 0, 2));
  }
  MoveTogether(cells, targets);
}

void Yard::Encode(Features& features) const {
  for (const int i : {0, 1}) features.push_back({i * kCells + 3 * cells[i].row + cells[i].column});
}

std::string Yard::Draw(Cell item) const {
  return DrawMap(3, 3, cells, [&](Cell cell) { return cell == item ? '*' : '.'; });
}

std::vector<std::string> FacingActions(const std::vector<std::string>& more) {
  return Join(
      {"wait", "forward", "backward", "strafe_left", "strafe_right", "turn_left", "turn_right"},
      more);
}

uint8_t Turn(uint8_t facing, int action) {
  if (action == kTurnLeft) return (facing + 3) % 4;
  return action == kTurnRight ? (facing + 1) % 4 : facing;
}

Cell Offset(int facing, int ahead, int right) {
  switch (facing) {
    case 0:
      return Cell::At(-ahead, right);
    case 1:
      return Cell::At(right, ahead);
    case 2:
      return Cell::At(ahead, -right);
    default:
      return Cell::At(-right, -ahead);
  }
}

Cell MoveOffset(int facing, int action) {
  const auto sign = [&](Action plus, Action minus) {
    return static_cast<int>(action == plus) - static_cast<int>(action == minus);
  };
  return Offset(facing, sign(kForward, kBackward), sign(kStrafeRight, kStrafeLeft));
}

Cell DrawSpawn(std::vector<Cell>& spawns, Chance& chance) {
  const auto drawn = spawns.begin() + chance.Pick(static_cast<int>(spawns.size()));
  const Cell cell = *drawn;
  spawns.erase(drawn);
  return cell;
}

bool Fire(bool wanted, uint8_t& timer, uint8_t cooldown) {
  if (timer > 0) {
    --timer;
    return false;
  }
  if (wanted) timer = cooldown;
  return wanted;
}

void EncodeReadiness(int index, int timer, int cooldown, Features& features) {
  if (timer == cooldown) return;
  features.push_back({index, 1 - static_cast<float>(timer) / static_cast<float>(cooldown)});
}

}  // namespace agon::grid

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

using grid::Cell;

constexpr int kUse = grid::kStay + 1;
constexpr std::array<Cell, 2> kReactorCells = {{{1, 0}, {1, 2}}};
constexpr double kDigestionProbability = 0.25;
constexpr double kFusionProbability = 0.25;
constexpr double kReactionProbability = 0.9;
constexpr double kBlackoutProbability = 0.005;
constexpr float kFusionReward = 10;

enum Molecule : uint8_t { kNone, kFood, kX, kY, kMolecules };
constexpr int kPhases = 3;
enum Atom : uint8_t { kFed = 0, kFused = 2 };

struct ChemistryState {
  grid::Yard yard;
  std::array<Molecule, 2> hands{};
  std::array<Molecule, 2> trays{};
  std::array<uint8_t, 2> phases{};
  bool energy = true;
};

class Chemistry final : public WorldOf<ChemistryState> {
 public:
  Chemistry()
      : WorldOf(
            {.family = "chemistry",
             .rules_version = 1,
             .actions = std::vector(2, grid::CompassActions({"use"})),
             .atoms = {"fed_0", "fed_1", "fused"},
             .observation_size = 2 * (grid::Yard::kCells + 2 * kMolecules + kPhases) + 1,
             .enumerable = true,
             .horizon = 128,
             .objectives = {"P >= 0.5 [F (fused & F fed_0)]", "P >= 0.5 [F (fused & F fed_1)]"}}) {}

  // An agent cannot both digest and fuse in one step.
  std::pair<double, double> ReturnRange(int horizon) const override {
    return {0, static_cast<double>(kFusionReward) * horizon};
  }

 private:
  ChemistryState Start(Chance& /*chance*/) const override { return {}; }

  Effects Advance(ChemistryState& state, std::span<const int> actions,
                  Chance& chance) const override {
    state.yard.Move(actions);
    Effects effects;
    for (const int i : {0, 1}) {
      if (actions[i] == kUse) Use(state, i);
      if (state.hands[i] != kFood || !chance.Happens(kDigestionProbability)) continue;
      state.hands[i] = kNone;
      effects.Set(kFed + i);
      effects.rewards[i] = 1;
    }
    if (CanFuse(state) && chance.Happens(kFusionProbability)) {
      state.hands = {};
      state.energy = true;
      effects.Set(kFused);
      effects.rewards = {kFusionReward, kFusionReward};
    }
    for (const int reactor : {0, 1}) React(state, reactor, chance);
    if (state.energy && chance.Happens(kBlackoutProbability)) state.energy = false;
    return effects;
  }

  static void Use(ChemistryState& state, int agent) {
    if (std::exchange(state.hands[agent], kNone) != kNone) return;
    if (const std::optional<int> reactor = grid::AgentAt(kReactorCells, state.yard.cells[agent])) {
      std::swap(state.hands[agent], state.trays[*reactor]);
    }
  }

  static bool CanFuse(const ChemistryState& state) {
    const auto [a, b] = state.yard.cells;
    return state.hands[0] + state.hands[1] == kX + kY &&
           std::abs(a.row - b.row) + std::abs(a.column - b.column) == 1;
  }

  static void React(ChemistryState& state, int reactor, Chance& chance) {
    uint8_t& phase = state.phases[reactor];
    const bool enabled = phase == 1 ? state.energy : state.trays[reactor] == kNone;
    if (!enabled || !chance.Happens(kReactionProbability)) return;
    if (phase == 0) state.trays[reactor] = kFood;
    if (phase == 2) state.trays[reactor] = reactor == 0 ? kX : kY;
    phase = (phase + 1) % kPhases;
  }

  void Encode(const ChemistryState& state, int /*agent*/, Features& features) const override {
    state.yard.Encode(features);
    int first = 2 * grid::Yard::kCells;
    const auto one_hot = [&](int value, int size) {
      features.push_back({std::exchange(first, first + size) + value});
    };
    for (const int i : {0, 1}) {
      one_hot(state.hands[i], kMolecules);
      one_hot(state.trays[i], kMolecules);
      one_hot(state.phases[i], kPhases);
    }
    if (state.energy) features.push_back({first});
  }

  std::string Draw(const ChemistryState& state) const override {
    constexpr std::array kNames = {"nothing", "food", "X", "Y"};
    std::string text = state.yard.Draw();
    for (const int i : {0, 1}) {
      absl::StrAppend(&text, i, " holds ", kNames[state.hands[i]], "; tray ", i, " has ",
                      kNames[state.trays[i]], "\n");
    }
    return text + (state.energy ? "energy\n" : "no energy\n");
  }
};

}  // namespace

std::unique_ptr<World> MakeChemistry() { return std::make_unique<Chemistry>(); }

}  // namespace agon

#include <numeric>

#include "absl/strings/str_format.h"
#include "games/worlds/families.h"
#include "games/worlds/grid.h"

namespace agon {
namespace {

constexpr int kGift = grid::kStay + 1;
constexpr int kConsume = kGift + 1;
constexpr grid::Cell kCentre = {1, 1};
constexpr double kAppearanceProbability = 0.2;
constexpr int kFeast = 3;

constexpr int kLevels = 3;
// What the episode's one token can become.
constexpr std::array<int, kLevels> kMostTokens = {1, 3, 9};
constexpr int kInventoryValues = 2 + 4 + 10;

enum Token : uint8_t { kAwaited, kAtCentre, kCollected, kTokenPhases };

struct GiftState {
  grid::Yard yard;
  Token token = kAwaited;
  std::array<std::array<uint8_t, kLevels>, 2> inventories{};
};

class GiftRefinements final : public WorldOf<GiftState> {
 public:
  GiftRefinements()
      : WorldOf({.family = "gift_refinements",
                 .rules_version = 1,
                 .actions = std::vector(2, grid::CompassActions({"gift", "consume"})),
                 .atoms = {"feast_0", "feast_1"},
                 .observation_size = 2 * (grid::Yard::kCells + kInventoryValues) + kTokenPhases,
                 .enumerable = true,
                 .horizon = 64,
                 .objectives = {"P >= 0.3 [F feast_0]", "P >= 0.3 [F feast_1]"}}) {}

  std::pair<double, double> ReturnRange(int /*horizon*/) const override {
    return {0, kMostTokens.back()};
  }

 private:
  GiftState Start(Chance& /*chance*/) const override { return {}; }

  Effects Advance(GiftState& state, std::span<const int> actions, Chance& chance) const override {
    state.yard.Move(actions);
    if (const std::optional<int> collector = grid::AgentAt(state.yard.cells, kCentre);
        collector && state.token == kAtCentre) {
      state.token = kCollected;
      ++state.inventories[*collector][0];
    }
    Give(state, actions);
    Effects effects;
    for (const int i : {0, 1}) {
      if (actions[i] != kConsume) continue;
      const auto inventory = std::exchange(state.inventories[i], {});
      const int tokens = std::accumulate(inventory.begin(), inventory.end(), 0);
      effects.rewards[i] = static_cast<float>(tokens);
      effects.Set(i, tokens >= kFeast);
    }
    if (state.token == kAwaited && chance.Happens(kAppearanceProbability)) state.token = kAtCentre;
    return effects;
  }

  static void Give(GiftState& state, std::span<const int> actions) {
    const auto [a, b] = state.yard.cells;
    if (a.row != b.row && a.column != b.column) return;
    const auto before = state.inventories;
    for (const int i : {0, 1}) {
      int level = 0;
      while (level < kLevels && before[i][level] == 0) ++level;
      if (actions[i] != kGift || level == kLevels) continue;
      --state.inventories[i][level];
      const int refined = std::min(level + 1, kLevels - 1);
      state.inventories[1 - i][refined] += refined > level ? 3 : 1;
    }
  }

  void Encode(const GiftState& state, int /*agent*/, Features& features) const override {
    state.yard.Encode(features);
    int first = 2 * grid::Yard::kCells;
    for (const auto& inventory : state.inventories) {
      for (int level = 0; level < kLevels; ++level) {
        features.push_back({first + inventory[level]});
        first += kMostTokens[level] + 1;
      }
    }
    features.push_back({first + state.token});
  }

  std::string Draw(const GiftState& state) const override {
    std::string text = state.yard.Draw(state.token == kAtCentre ? kCentre : grid::kNowhere);
    for (const int i : {0, 1}) {
      const auto [raw, refined, finest] = state.inventories[i];
      absl::StrAppendFormat(&text, "%d holds, by level: %d %d %d\n", i, raw, refined, finest);
    }
    return text;
  }
};

}  // namespace

std::unique_ptr<World> MakeGiftRefinements() { return std::make_unique<GiftRefinements>(); }

}  // namespace agon

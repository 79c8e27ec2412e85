// A simultaneous-move world to start from: two agents on a ring of cells want to meet at a flag,
// which is placed at random. <agon/world.h> says what each function must do.

#include <agon/plugin.h>

namespace {

constexpr int kCells = 7;

// Bytes only, so that equal states are equal byte for byte.
struct Ring {
  std::array<uint8_t, 2> agents = {0, 3};
  uint8_t flag = 0;
};

// In the order of WorldInfo::atoms.
enum Atom : uint8_t { kTogether, kAtFlag };

class Rules final : public agon::WorldOf<Ring> {
 public:
  Rules()
      : WorldOf({
            .family = "my_game",
            .rules_version = 1,  // Raise it when the rules or the observations change.
            .actions = {{"left", "stay", "right"}, {"left", "stay", "right"}},
            .atoms = {"together", "flag_0", "flag_1"},
            .observation_size = 2 * kCells,
            .enumerable = true,  // Its states are few, so NashConv can be exact.
            .horizon = 8,
            .objectives = {"P >= 0.8 [F (together & flag_0)]", "P >= 0.8 [F (together & flag_1)]"},
        }) {}

  std::pair<double, double> ReturnRange(int horizon) const override { return {0, horizon}; }

 private:
  // All luck comes from `chance`.
  Ring Start(agon::Chance& chance) const override {
    return {.flag = static_cast<uint8_t>(chance.Pick(kCells))};
  }

  agon::Effects Advance(Ring& ring, std::span<const int> actions,
                        agon::Chance& /*chance*/) const override {
    agon::Effects effects;
    for (const int i : {0, 1}) {
      ring.agents[i] = (ring.agents[i] + kCells + actions[i] - 1) % kCells;
      effects.Set(kAtFlag + i, ring.agents[i] == ring.flag);
      effects.rewards[i] = ring.agents[i] == ring.flag ? 1 : 0;
    }
    effects.Set(kTogether, ring.agents[0] == ring.agents[1]);
    return effects;
  }

  // How far to the right the flag and the other agent are, each one-hot.
  void Encode(const Ring& ring, int agent, agon::Features& features) const override {
    const auto distance = [&](int cell) { return (cell + kCells - ring.agents[agent]) % kCells; };
    features.push_back({distance(ring.flag)});
    features.push_back({kCells + distance(ring.agents[1 - agent])});
  }

  // For the report's viewer. It is optional.
  std::string Draw(const Ring& ring) const override {
    std::string text = ". . . . . . .\n";
    text[size_t{2} * ring.flag] = '*';
    text[size_t{2} * ring.agents[1]] = '1';
    text[size_t{2} * ring.agents[0]] = '0';
    return text;
  }
};

}  // namespace

AGON_PLUGIN(registry) {
  registry.AddWorld("my_game", [] { return std::make_unique<Rules>(); });
}

// A world with hidden information. A coin is tossed, and then both agents guess it. Agent 0 sees
// the coin; agent 1 sees it only in the world "open_coin".

#include <agon/plugin.h>

#include <utility>

namespace {

class Guess final : public agon::WorldOf<uint8_t> {
 public:
  Guess(std::string name, bool open)
      : WorldOf({.family = std::move(name),
                 .rules_version = 1,
                 .actions = {{"heads", "tails"}, {"heads", "tails"}},
                 .atoms = {"right_0", "right_1"},
                 .observation_size = 2,
                 .enumerable = true,
                 .horizon = 1,
                 .objectives = {"right_0", "right_1"}}),
        open_(open) {}

  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return {0, 1}; }

 private:
  uint8_t Start(agon::Chance& chance) const override {
    return static_cast<uint8_t>(chance.Pick(2));
  }

  agon::Effects Advance(uint8_t& coin, std::span<const int> actions,
                        agon::Chance& /*chance*/) const override {
    agon::Effects effects;
    for (const int agent : {0, 1}) effects.Set(agent, std::cmp_equal(actions[agent], coin));
    return effects;
  }

  void Encode(const uint8_t& coin, int agent, agon::Features& features) const override {
    features.push_back({agent == 0 || open_ ? coin : 0});
  }

  bool open_;
};

}  // namespace

AGON_PLUGIN(registry) {
  registry.AddWorld("secret_coin", [] { return std::make_unique<Guess>("secret_coin", false); });
  registry.AddWorld("open_coin", [] { return std::make_unique<Guess>("open_coin", true); });
}

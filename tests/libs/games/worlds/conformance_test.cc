#include "games/worlds/conformance.h"

#include <cmath>
#include <functional>

#include "games/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/temporal_games.h"

namespace agon {
namespace {

// A sound world, until a test changes a part.
struct Parts {
  WorldInfo info = {.family = "toy",
                    .rules_version = 1,
                    .actions = {{"a", "b"}, {"a"}},
                    .atoms = {"p"},
                    .observation_size = 2,
                    .horizon = 3,
                    .objectives = {"F p", "G p"}};
  Features features = {{1}, {0}};
  int slip = 0;
  std::function<Effects(uint8_t&, Chance&)> advance = [](uint8_t& state, Chance& chance) {
    state = chance.Pick(5);
    return Effects{.label = 1, .rewards = {1, 0}};
  };
};

class Toy final : public WorldOf<uint8_t> {
 public:
  explicit Toy(Parts parts) : WorldOf(parts.info), parts_(std::move(parts)) {}

  std::pair<double, double> ReturnRange(int horizon) const override { return {0, horizon}; }

 private:
  uint8_t Start(Chance& /*chance*/) const override { return 0; }
  int Disturb(const uint8_t& /*state*/, int /*agent*/, int action,
              Chance& /*chance*/) const override {
    return action + parts_.slip;
  }
  Effects Advance(uint8_t& state, std::span<const int> /*actions*/, Chance& chance) const override {
    return parts_.advance(state, chance);
  }
  void Encode(const uint8_t& /*state*/, int /*agent*/, Features& features) const override {
    features.insert(features.end(), parts_.features.begin(), parts_.features.end());
  }

  Parts parts_;
};

TEST(WorldConformance, EveryBuiltInWorldPasses) {
  ASSERT_THAT(ShippedWorlds(), testing::Contains("harvest"));
  for (const std::string& name : ShippedWorlds()) {
    EXPECT_OK(CheckConformance(*LoadWorld(name).value(), 3000));
  }
}

TEST(WorldConformance, EachBrokenPromiseIsNamed) {
  EXPECT_OK(CheckConformance(Toy({}), 20));
  const auto gives = [](Effects effects) { return [=](uint8_t&, Chance&) { return effects; }; };
  const std::vector<std::pair<std::string, std::function<void(Parts&)>>> faults = {
      {"2 to 4 agents", [](Parts& parts) { parts.info.actions.pop_back(); }},
      {"must be positive", [](Parts& parts) { parts.info.horizon = 0; }},
      {"distinct names", [](Parts& parts) { parts.info.actions[0][1] = "a"; }},
      {"all distinct", [](Parts& parts) { parts.info.atoms.emplace_back("p"); }},
      {"needs an objective", [](Parts& parts) { parts.info.objectives.pop_back(); }},
      {"F q", [](Parts& parts) { parts.info.objectives[0] = "F q"; }},
      {"features", [](Parts& parts) { parts.features = {{2}}; }},
      {"features", [](Parts& parts) { parts.features = {{-1}}; }},
      {"features", [](Parts& parts) { parts.features = {{1}, {1}}; }},
      {"features", [](Parts& parts) { parts.features = {{1, NAN}}; }},
      {"slips", [](Parts& parts) { parts.slip = 1; }},
      {"sets an atom", [&](Parts& parts) { parts.advance = gives({.label = 2}); }},
      {"ReturnRange", [&](Parts& parts) { parts.advance = gives({.rewards = {0, 2}}); }},
      {"depends on more",
       [](Parts& parts) {
         parts.advance = [calls = uint8_t{0}](uint8_t& state, Chance&) mutable {
           state = ++calls;
           return Effects();
         };
       }},
      {"strictly between",
       [](Parts& parts) {
         parts.advance = [](uint8_t&, Chance& chance) {
           return Effects{.ends = chance.Happens(1)};
         };
       }},
  };
  for (const auto& [message, spoil] : faults) {
    Parts parts;
    spoil(parts);
    EXPECT_THAT(CheckConformance(Toy(parts), 20).message(), testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace agon

#include "games/predator_prey/senses.h"
#include "math/softmax.h"
#include "methods/coevolution/arena_episode.h"
#include "methods/coevolution/candidate.h"
#include "methods/coevolution/imitation.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/quadratics.h"

namespace agon::coevolution {
namespace {

// The limits are twice what the cmaes package's SepCMA needs; `tools/bench cmaes` measures that.
TEST(SepCma, SolvesTheSphereAndAnIllConditionedEllipsoid) {
  for (int seed = 0; seed < 3; ++seed) {
    EXPECT_LT(EvaluationsToSolve(40, 1, seed, 100'000), 2 * 5010);
    EXPECT_LT(EvaluationsToSolve(40, 1e6, seed, 100'000), 2 * 14730);
  }
}

TEST(SepCma, RecombinesWithLogarithmicWeightsAndSurvivesStorage) {
  SepCma search(std::vector<float>(2), 1);
  search.Update(std::vector<Floats>{{1, 0}, {0, 1}}, 4);
  const double first = std::log(2.5) / (std::log(2.5) + std::log(1.25));
  EXPECT_THAT(search.mean(), ElementsAre(testing::FloatEq(first), testing::FloatEq(1 - first)));

  SepCma stored = SepCma::Parse(search.Serialize()).value();
  for (SepCma* each : {&search, &stored}) {
    each->Update(std::vector{each->Sample(1), each->Sample(2)}, 4);
  }
  EXPECT_EQ(search.Sample(3), stored.Sample(3));
  EXPECT_THAT(SepCma::Parse("junk").status().message(), Not(IsEmpty()));
}

// A turn with a given observation, in which all of a side's actions are legal.
class StagedTurn final : public Turn {
 public:
  StagedTurn(Side side, std::span<const float> observation, Rng& rng)
      : legal_(BrainShape::InArena(side, kMlp).layout->actions()),
        observation_(observation),
        rng_(rng) {
    std::iota(legal_.begin(), legal_.end(), 0);
  }

  Player player() const override { return 0; }
  std::span<const Action> LegalActions() override { return legal_; }
  Observation Observe() override { return {observation_}; }
  Rng& rng() override { return rng_; }

 private:
  std::vector<Action> legal_;
  std::span<const float> observation_;
  Rng& rng_;
};

Action ActOn(Side side, std::span<const float> observation, Policy& policy, Rng& rng) {
  StagedTurn turn(side, observation, rng);
  return policy.Act(turn);
}

class LifetimePpoTest : public testing::Test {
 protected:
  // Each slot is paid for an action of its own, which its observation tells it.
  void Play(LifetimePpo& ppo, const std::vector<int>& lengths, bool last) {
    std::vector<std::unique_ptr<Policy>> slots(lengths.size());
    for (std::unique_ptr<Policy>& slot : slots) slot = ppo.NewPolicy();
    for (int step = 1; step <= std::ranges::max(lengths); ++step) {
      for (int slot = 0; slot < std::ssize(slots); ++slot) {
        if (step > lengths[slot]) continue;
        const int action = ActOn(kPrey, Sign(slot), *slots[slot], rng_);
        slots[slot]->Receive({slot, action == slot + 1 ? 1.0 : 0.0, step == lengths[slot]});
      }
    }
    ppo.EndEpisode(last);
  }

  static std::array<float, predator_prey::kPreyInputs> Sign(int slot) {
    std::array<float, predator_prey::kPreyInputs> observation{};
    observation[slot] = 1;
    return observation;
  }

  LifetimeSettings settings_ =
      LearningSettings(ShippedConfig("smoke/coevolution").coevolution(), kPrey);
  LearnedState state_{Brain::Untrained(BrainShape::InArena(kPrey, kRecurrent), 1)};
  Rng rng_{1};
};

TEST_F(LifetimePpoTest, SchedulesFollowTheEpisodesOfALineOfDescent) {
  for (const auto& [episode, rate] :
       {std::pair(0, 3e-5), std::pair(25, 1.65e-4), std::pair(50, 3e-4), std::pair(800, 1.65e-4),
        std::pair(9999, 3e-5)}) {
    EXPECT_NEAR(settings_.LearningRateAt(episode), rate, 1e-12);
  }
  EXPECT_NEAR(settings_.EntropyWeightAt(400), 0.0125, 1e-12);
  EXPECT_NEAR(settings_.EntropyWeightAt(9999), 0.005, 1e-12);
}

TEST_F(LifetimePpoTest, EveryStepOfEverySlotIsLearnedOnceAndNoneIsStranded) {
  LifetimePpo ppo(state_, settings_, 1);
  Play(ppo, {5, 5}, false);
  EXPECT_EQ(ppo.learned_steps(), 0);
  Play(ppo, {3, 3, 0}, false);
  EXPECT_EQ(ppo.learned_steps(), 16);
  EXPECT_EQ(state_.adam.steps, 4 * 4);
  Play(ppo, {400, 130}, false);  // One update at 512, and one for the 18 that follow.
  EXPECT_EQ(ppo.learned_steps(), 16 + 530);
  EXPECT_EQ(state_.adam.steps, 4 * (4 + 4 + 2));
  Play(ppo, {1}, true);
  EXPECT_EQ(ppo.learned_steps(), 16 + 530 + 1);
  EXPECT_EQ(state_.episodes, 4);
}

// In one shared trajectory, each slot's return would hold the other's rewards.
TEST_F(LifetimePpoTest, SlotsKeepTheirOwnTrajectories) {
  settings_.least_learning_rate = settings_.learning_rate = 2e-3;
  LearnedState state{Brain::Untrained(BrainShape::InArena(kPredator, kMlp), 1)};
  LifetimePpo ppo(state, settings_, 1);
  const auto sign = [](int slot) {
    std::vector<float> observation(predator_prey::kPredatorInputs);
    observation[slot] = 1;
    return observation;
  };
  for (int episode = 0; episode < 200; ++episode) {
    const std::array slots = {ppo.NewPolicy(), ppo.NewPolicy()};
    for (int step = 0; step < 8; ++step) {
      for (const int slot : {0, 1}) {
        ActOn(kPredator, sign(slot), *slots[slot], rng_);
        slots[slot]->Receive({slot, static_cast<double>(slot), step == 7});
      }
    }
    ppo.EndEpisode(false);
  }
  ObservationRows signs;
  for (const int slot : {0, 1}) signs.Append({sign(slot)});
  const auto critic = MakeKernelTrainer(state.brain, state.adam);
  EXPECT_THAT(critic->Infer(kValueOutput, signs, {}),
              ElementsAre(testing::FloatNear(0, 0.2), testing::Gt(3)));
}

TEST_F(LifetimePpoTest, LearnsWhatPays) {
  LifetimePpo ppo(state_, settings_, 1);
  for (int episode = 0; episode < 150; ++episode) Play(ppo, {16, 16}, false);
  for (const int slot : {0, 1}) {
    std::vector<float> hidden_state(state_.brain.layout->hidden_size());
    std::array<float, 4> policy;
    state_.brain.Forward({Sign(slot)}, hidden_state, policy);
    Softmax(policy);
    EXPECT_GT(policy[slot + 1], 0.8);
  }
}

TEST(Imitation, GoesOnUntilEitherBrainAgreesWithTheHeuristic) {
  const predator_prey::Rules rules = RulesOf(DefaultWorld());
  for (const bool recurrent : {false, true}) {
    const BrainShape shape = BrainShape::InArena(kPredator, recurrent ? kRecurrent : kMlp);
    EXPECT_LT(ImitateHeuristic(shape, rules, 0.9, 50, 1).agreement, 0.9);
    const Imitation imitation = ImitateHeuristic(shape, rules, 0.9, 50'000, 1);
    EXPECT_GE(imitation.agreement, 0.9);

    // In real pursuits, too.
    Rng rng(1);
    int agreed = 0;
    for (int x = 4; x < 14; ++x) {
      const auto policy = FrozenPolicy(imitation.brain);
      for (const auto& [gap, action] :
           {std::pair(predator_prey::Cell{4, 1}, predator_prey::kRight),
            std::pair(predator_prey::Cell{-1, -4}, predator_prey::kDown)}) {
        const predator_prey::Cell prey = predator_prey::Cell{x, 9} + gap;
        agreed += ActOn(kPredator, ObserveAsPredator(rules, {x, 9}, {&prey, 1}, 10), *policy,
                        rng) == action
                      ? 1
                      : 0;
      }
    }
    EXPECT_GE(agreed, 18);
  }
}

}  // namespace
}  // namespace agon::coevolution

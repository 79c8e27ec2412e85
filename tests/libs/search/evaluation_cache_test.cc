#include "search/evaluation_cache.h"

#include "base/random.h"
#include "search/evaluation_queue.h"
#include "tests/support/matchers.h"
#include "tests/support/toy_games.h"

namespace agon {
namespace {

constexpr int kChessActions = 4672;

// Between 1 and 40 legal actions, with outputs that follow from the key.
struct Judged {
  explicit Judged(uint64_t key) {
    Rng rng(key);
    for (Action action = 0; legal.empty() || (legal.size() < 40 && rng.Below(30) > 0);) {
      legal.push_back(action += 1 + static_cast<int>(rng.Below(100)));
      evaluation[action] = static_cast<float>(rng.Normal());
    }
    evaluation.back() = static_cast<float>(rng.Uniform());
  }

  std::vector<Action> legal;
  std::vector<float> evaluation = std::vector<float>(kChessActions + 1);
};

TEST(EvaluationCache, HoldsManyPositionsOfAWideGameAndNeverGivesAnothersOutputs) {
  // Dense rows would fit 14 times.
  EvaluationCache cache({.num_actions = kChessActions}, 256 << 10);
  constexpr uint64_t kAdded = 5000;
  for (uint64_t i = 1; i <= kAdded; ++i) {
    const Judged position(Mix(i));
    cache.Add(Mix(i), position.legal, position.evaluation);
  }
  int found = 0;
  for (uint64_t i = 1; i <= kAdded + 100; ++i) {
    const Judged position(Mix(i));
    std::vector<float> evaluation(kChessActions + 1);
    if (!cache.Find(Mix(i), position.legal, evaluation)) continue;
    ++found;
    ASSERT_TRUE(i <= kAdded && evaluation == position.evaluation) << i;
  }
  EXPECT_THAT(found, AllOf(testing::Gt(1500), testing::Lt(kAdded)));
}

class LogitIsTheAction final : public Evaluator {
 public:
  void Evaluate(std::span<const State* const> /*positions*/, std::span<float> outputs) override {
    std::iota(outputs.begin(), outputs.end(), 0.0F);
  }
};

TEST(EvaluationCache, PositionsWithOneEncodingButOtherLegalActionsDoNotShareAnEntry) {
  const TakeGame game(5, 5);
  const std::unique_ptr<State> state = game.NewState();
  EvaluationQueue queue(game.info(), std::make_unique<LogitIsTheAction>(), 1 << 10);
  for (const std::vector<Action>& legal : {std::vector{0, 1}, {2, 3}, {1}, {2, 3}}) {
    std::vector<float> output(EvaluationSize(game.info()), -1);
    queue.EvaluateNow({state.get(), legal, output});
    for (const Action action : legal) EXPECT_EQ(output[action], action);
    EXPECT_EQ(output.back(), 4);
  }
  EXPECT_EQ(queue.counts().evaluations, 3);
}

}  // namespace
}  // namespace agon

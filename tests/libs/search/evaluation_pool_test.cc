#include "search/evaluation_pool.h"

#include <atomic>
#include <latch>
#include <numeric>

#include "agon/rng.h"
#include "games/registry.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

class EvaluationPoolTest : public testing::Test {
 protected:
  // Every output is the model's number, times a thousand, plus the sum of the position's encoding.
  std::unique_ptr<Evaluator> Join(int model) {
    return pool_.NewEvaluator(
        absl::StrCat(model), info_, [this, model]() -> EvaluationPool::Forward {
          ++loads_;
          return [this, model](std::span<const uint8_t> encodings, std::span<float> outputs) {
            if (model < 0) throw std::overflow_error("overflow");
            EXPECT_LE(outputs.size(), pool_.batch_size() * width_);
            for (size_t i = 0; i < outputs.size(); ++i) {
              outputs[i] = Expected(model, encodings.subspan(i / width_ * info_.encoding_size(),
                                                             info_.encoding_size()));
            }
          };
        });
  }

  static float Expected(int model, std::span<const uint8_t> encoding) {
    return static_cast<float>(std::accumulate(encoding.begin(), encoding.end(), 1000 * model));
  }

  // Evaluates `count` random positions, and checks each one's outputs.
  void Ask(Evaluator& evaluator, int model, size_t count, Rng& rng) const {
    std::vector<std::unique_ptr<State>> states;
    std::vector<const State*> positions;
    std::vector<float> expected;
    std::vector<uint8_t> encoding(info_.encoding_size());
    while (states.size() < count) {
      State& state = *states.emplace_back(game_->NewState());
      for (uint64_t moves = rng.Below(6); moves > 0; --moves) state.Play(state.RandomAction(rng));
      positions.push_back(&state);
      state.Encode(encoding);
      expected.insert(expected.end(), width_, Expected(model, encoding));
    }
    std::vector<float> outputs(expected.size());
    evaluator.Begin(positions, outputs);
    states.clear();
    evaluator.Finish();
    EXPECT_EQ(outputs, expected);
  }

  const std::unique_ptr<Game> game_ = LoadGame("connect_four").value();
  const GameInfo& info_ = game_->info();
  const size_t width_ = EvaluationSize(info_);
  std::atomic<int> loads_ = 0;
  EvaluationPool pool_{16};
};

TEST_F(EvaluationPoolTest, EachThreadGetsItsOwnOutputsFromSharedBatchesOfItsModel) {
  constexpr int kThreads = 8;
  constexpr int kRounds = 50;
  std::atomic<int64_t> asked = 0;
  std::latch joined(kThreads);
  {
    std::array<std::jthread, kThreads> threads;
    for (int i = 0; i < kThreads; ++i) {
      threads[i] = std::jthread([&, i] {
        const std::unique_ptr<Evaluator> evaluator = Join(i % 2);
        joined.arrive_and_wait();
        Rng rng(i);
        for (int round = 0; round < kRounds; ++round) {
          // From none to more than two batches.
          const size_t count = rng.Below(round % 10 == 0 ? 40 : 6);
          Ask(*evaluator, i % 2, count, rng);
          asked += static_cast<int64_t>(count);
        }
      });
    }
  }
  EXPECT_EQ(pool_.counts().positions, asked);
  EXPECT_LT(pool_.counts().batches, kThreads * kRounds);
  // Once for each model, on each of the pool's two threads.
  EXPECT_LE(loads_, 4);
}

TEST_F(EvaluationPoolTest, AnEvaluatorThatAsksNothingHoldsNoBatchUp) {
  const std::unique_ptr<Evaluator> idle = Join(1);
  Rng rng(1);
  Ask(*Join(1), 1, 3, rng);
  EXPECT_EQ(pool_.counts().batches, 1);
}

TEST_F(EvaluationPoolTest, AFailureReachesThoseWhoAskedAndAnEvaluatorMayLeaveItsBatch) {
  Rng rng(1);
  EXPECT_THROW(Ask(*Join(-1), -1, 20, rng), std::overflow_error);
  const std::unique_ptr<State> state = game_->NewState();
  const State* position = state.get();
  std::vector<float> outputs(width_);
  Join(-1)->Begin({&position, 1}, outputs);
  Ask(*Join(1), 1, 20, rng);
}

}  // namespace
}  // namespace agon

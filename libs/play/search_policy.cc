#include "play/search_policy.h"

#include <algorithm>
#include <cmath>

namespace agon {
namespace {

Action SampleMove(const SearchResult& result, float temperature, Rng& rng) {
  if (temperature == 0) return result.best;
  const float largest = *std::ranges::max_element(result.policy);
  std::vector<float> weights = result.policy;
  for (float& weight : weights) weight = std::pow(weight / largest, 1 / temperature);
  return result.actions[rng.Weighted(weights)];
}

class SearchPolicy final : public Policy {
 public:
  SearchPolicy(const Game& game, const Seat& seat)
      : seat_(seat), search_(game), evaluation_(EvaluationSize(game.info())) {}

  std::optional<Question> Think(Turn& turn) override {
    if (searching_) {
      search_.Resume(evaluation_);
    } else {
      search_.Start(*turn.position(), seat_.search, turn.rng().Next());
    }
    const State* leaf = search_.NextLeaf();
    searching_ = leaf != nullptr;
    if (!searching_) return std::nullopt;
    return Question{seat_.queue, {leaf, search_.leaf_actions(), evaluation_}};
  }

  Action Act(Turn& turn) override {
    result_ = search_.Result();
    const bool early = turn.position()->moves_played() < seat_.early_moves;
    return SampleMove(result_, early ? seat_.early_temperature : seat_.late_temperature,
                      turn.rng());
  }

  SearchResult TakeSearch() override { return std::move(result_); }

 private:
  Seat seat_;
  Search search_;
  bool searching_ = false;
  std::vector<float> evaluation_;
  SearchResult result_;
};

}  // namespace

std::unique_ptr<Policy> PolicyOfSeat(const Game& game, const Seat& seat) {
  if (seat.queue == nullptr) return std::make_unique<UniformPolicy>();
  return std::make_unique<SearchPolicy>(game, seat);
}

}  // namespace agon

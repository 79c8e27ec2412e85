#include "play/table_model.h"

#include <stdexcept>

#include "base/text.h"
#include "play/game_episode.h"

namespace agon {
namespace {

class TablePolicy final : public Policy {
 public:
  TablePolicy(const TabularGame& game, const PolicyTable& table) : game_(game), table_(table) {}

  Action Act(Turn& turn) override {
    const std::string key = DecisionKey(*game_.game(), *turn.position(), turn.History());
    const std::optional<SlotRange> slots = game_.Find(turn.player(), key);
    if (!slots)
      throw std::runtime_error("the game did not list its information state " + Quote(key));
    const auto first = table_[turn.player()].begin() + slots->first;
    const std::vector<float> probabilities(first, first + slots->count);
    return turn.LegalActions()[turn.rng().Weighted(probabilities)];
  }

 private:
  const TabularGame& game_;
  const PolicyTable& table_;
};

class TableModel final : public TrainedModel {
 public:
  TableModel(std::shared_ptr<const TabularGame> game, PolicyTable table)
      : game_(std::move(game)),
        environment_(EnvironmentOf(game_->game())),
        table_(std::move(table)) {}

  const Environment& environment() const override { return *environment_; }

  std::unique_ptr<Contestant> Enter(int /*simulations*/) const override {
    return ContestantOf(
        [this](int /*seat*/) { return std::make_unique<TablePolicy>(*game_, table_); });
  }

  absl::StatusOr<PolicyTable> ToTable(const TabularGame& /*game*/,
                                      const std::stop_token& /*stop*/) const override {
    return table_;
  }

 private:
  std::shared_ptr<const TabularGame> game_;
  std::unique_ptr<Environment> environment_;
  PolicyTable table_;
};

}  // namespace

std::unique_ptr<TrainedModel> AsTrainedModel(std::shared_ptr<const TabularGame> game,
                                             PolicyTable table) {
  return std::make_unique<TableModel>(std::move(game), std::move(table));
}

}  // namespace agon

#include "play/contestant.h"

#include "absl/strings/strip.h"
#include "math/softmax.h"
#include "nn/cpu/cpu_network.h"
#include "play/game_episode.h"
#include "play/search_policy.h"
#include "search/rollout_evaluator.h"

namespace agon {
namespace {

class Searcher final : public Contestant {
 public:
  // Without a network, it judges positions by random playouts.
  Searcher(const Game& game, std::unique_ptr<Evaluator> network, const SearchOptions& search)
      : game_(game), search_(search), rolls_out_(network == nullptr) {
    if (!rolls_out_) queue_ = std::make_unique<EvaluationQueue>(game.info(), std::move(network));
  }

  void BeginRound(uint64_t seed) override {
    if (rolls_out_) queue_ = RolloutQueue(game_.info(), seed);
  }

  std::unique_ptr<Policy> NewPolicy(int /*seat*/) override {
    return PolicyOfSeat(game_, {.queue = queue_.get(), .search = search_});
  }

  int simulations() const override { return search_.simulations; }

 private:
  const Game& game_;
  SearchOptions search_;
  bool rolls_out_;
  std::unique_ptr<EvaluationQueue> queue_;
};

class PlainContestant final : public Contestant {
 public:
  explicit PlainContestant(std::function<std::unique_ptr<Policy>(int)> new_policy)
      : new_policy_(std::move(new_policy)) {}

  std::unique_ptr<Policy> NewPolicy(int seat) override { return new_policy_(seat); }

 private:
  std::function<std::unique_ptr<Policy>(int)> new_policy_;
};

class SharedEngine final : public Contestant {
 public:
  explicit SharedEngine(std::shared_ptr<Policy> engine) : engine_(std::move(engine)) {}

  std::unique_ptr<Policy> NewPolicy(int /*seat*/) override {
    return std::make_unique<Proxy>(*engine_);
  }
  bool one_game_at_a_time() const override { return true; }

 private:
  class Proxy final : public Policy {
   public:
    explicit Proxy(Policy& engine) : engine_(engine) {}
    Action Act(Turn& turn) override { return engine_.Act(turn); }

   private:
    Policy& engine_;
  };

  std::shared_ptr<Policy> engine_;
};

class SearchingModel final : public TrainedModel {
 public:
  explicit SearchingModel(BoardModel model)
      : model_(std::move(model)), environment_(EnvironmentOf(model_.game)) {}

  const Environment& environment() const override { return *environment_; }
  std::unique_ptr<Contestant> Enter(int simulations) const override {
    return SearchingContestant(*model_.game, std::make_unique<CpuNetwork>(model_),
                               model_.SearchWith(simulations));
  }
  absl::StatusOr<PolicyTable> ToTable(const TabularGame& game,
                                      const std::stop_token& stop) const override {
    const GameInfo& info = model_.game->info();
    EvaluationQueue network(info, std::make_unique<CpuNetwork>(model_, Precision::kFp32));
    std::vector<float> outputs(EvaluationSize(info));
    const auto weigh = [&](const Decision& decision, std::span<double> weights) {
      network.EvaluateNow({decision.position, decision.legal, outputs});
      const std::span<float> of_legal = std::span(outputs).first(weights.size());
      for (size_t i = 0; i < weights.size(); ++i) of_legal[i] = outputs[decision.legal[i]];
      Softmax(of_legal);
      std::ranges::copy(of_legal, weights.begin());
    };
    return Tabulate(game, weigh, stop);
  }

  const BoardModel* board_model() const override { return &model_; }

 private:
  BoardModel model_;
  std::unique_ptr<Environment> environment_;
};

}  // namespace

std::unique_ptr<Contestant> ContestantOf(
    std::function<std::unique_ptr<Policy>(int seat)> new_policy) {
  return std::make_unique<PlainContestant>(std::move(new_policy));
}

std::unique_ptr<Contestant> SearchingContestant(const Game& game,
                                                std::unique_ptr<Evaluator> network,
                                                const SearchOptions& search) {
  return std::make_unique<Searcher>(game, std::move(network), search);
}

std::unique_ptr<Contestant> EngineContestant(std::shared_ptr<Policy> engine) {
  return std::make_unique<SharedEngine>(std::move(engine));
}

std::optional<int> OpponentRollouts(std::string_view name) {
  if (name == "random") return 0;
  int rollouts = 0;
  if (absl::ConsumePrefix(&name, "rollouts:") && absl::SimpleAtoi(name, &rollouts) &&
      rollouts > 0 && rollouts <= kMaxRollouts) {
    return rollouts;
  }
  return std::nullopt;
}

std::unique_ptr<Contestant> FixedOpponent(const Game* game, int rollouts) {
  if (rollouts == 0)
    return ContestantOf([](int /*seat*/) { return std::make_unique<UniformPolicy>(); });
  return std::make_unique<Searcher>(*game, nullptr, SearchOptions{.simulations = rollouts});
}

std::unique_ptr<TrainedModel> AsTrainedModel(BoardModel model) {
  return std::make_unique<SearchingModel>(std::move(model));
}

absl::StatusOr<ExactValues> TrainedModel::Evaluate(const TabularGame& game,
                                                   const std::stop_token& stop) const {
  AGON_ASSIGN_OR_RETURN(PolicyTable table, ToTable(game, stop));
  return game.Evaluate(std::move(table), stop);
}

}  // namespace agon

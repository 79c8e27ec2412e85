#include "schedule/method.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "games/conformance.h"
#include "games/registry.h"
#include "methods/alphazero/plan.h"
#include "methods/alphazero/report_script.h"
#include "methods/alphazero/search_options.h"
#include "methods/alphazero/task_kinds.h"
#include "methods/alphazero/training_cost.h"
#include "methods/game_records.h"
#include "methods/method_list.h"
#include "methods/nashconv/measurement.h"
#include "methods/nashconv/retry_plan.h"
#include "nn/board_model.h"
#include "nn/graph_text.h"
#include "play/batched_play.h"
#include "play/match.h"
#include "search/search_memory.h"
#include "solvers/game_walk.h"

namespace agon::alphazero {
namespace {

constexpr int kMaxTasksOfAKind = 10'000;

std::string DescribeSettings(const Graph& graph) {
  return absl::StrJoin(graph.settings, ", ", absl::PairFormatter(": "));
}

void ValidateGame(const v1::AlphaZeroConfig& config,
                  const absl::StatusOr<std::unique_ptr<Game>>& game,
                  std::vector<ConfigFault>& faults) {
  const absl::Status status =
      game.ok() ? Annotate(CheckSizes((*game)->info()), (*game)->info().spec) : game.status();
  if (!status.ok()) {
    faults.push_back({"alphazero.game", absl::StrCat("cannot be used: ", status.message())});
    return;
  }
  const size_t weights = CountWeights(NetworkFor((*game)->info(), config.network()));
  // A checkpoint also holds two moments for each weight.
  if (3 * weights * sizeof(float) > kMaxModelBytes / 10 * 9) {
    faults.push_back({"alphazero.network", "is too large for a checkpoint of 2 GiB"});
  }
}

void ValidateEvaluation(const v1::EvaluationConfig& config, int players,
                        std::vector<ConfigFault>& faults) {
  const std::string section = "alphazero.evaluation.";
  for (const auto& [key, games] :
       {std::pair("games", config.games()), std::pair("opponent_games", config.opponent_games()),
        std::pair("games_per_task", config.games_per_task())}) {
    if (players == 2 && games % 2 != 0) {
      faults.push_back({section + key, "must be even: games come in pairs"});
    }
  }
  const ScoreCounts all_won = {{1.0, (config.games() + players - 1) / players}};
  if (SequentialTest::PValue(all_won) > config.promotion_error_rate()) {
    faults.push_back({section + "games",
                      "is too small: at this promotion_error_rate, even winning them all would not "
                      "replace best"});
  }
  std::set<int> seen;
  for (const std::string& name : config.opponents()) {
    const std::optional<int> rollouts = OpponentRollouts(name);
    if (!rollouts) {
      faults.push_back(
          {section + "opponents", absl::StrCat("may hold random and rollouts:N, with N from 1 to ",
                                               kMaxRollouts, ", but not ", Quote(name))});
    } else if (!seen.insert(*rollouts).second) {
      faults.push_back({section + "opponents", absl::StrCat("has ", Quote(name), " twice")});
    }
  }
}

class AlphaZero final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "generations"; }
  ReportSection report_section() const override { return {.script = kReportScript}; }

  std::optional<Traits> TraitsOfGame(const v1::Config& config) const override {
    return TraitsOf(config.alphazero().game());
  }

  std::string_view MissingTrait(const Traits& game) const override {
    if (game.simultaneous) return "players who take turns";
    return game.hidden_information ? "players who see the whole position" : "";
  }

  std::vector<ConfigFault> Validate(const v1::Config& whole) const override {
    const v1::AlphaZeroConfig& config = whole.alphazero();
    std::vector<ConfigFault> faults;
    const auto game = LoadGame(config.game());
    ValidateGame(config, game, faults);
    ValidateEvaluation(config.evaluation(), game.ok() ? (*game)->info().players : 2, faults);
    const auto limit_tasks = [&](const char* key, int64_t games, int per_task) {
      if (games / per_task <= kMaxTasksOfAKind) return;
      faults.push_back({key, absl::StrCat("is too small: it gives a stage more than ",
                                          kMaxTasksOfAKind, " tasks")});
    };
    limit_tasks("alphazero.self_play.games_per_task", config.self_play().games(),
                config.self_play().games_per_task());
    const v1::EvaluationConfig& evaluation = config.evaluation();
    limit_tasks("alphazero.evaluation.games_per_task",
                int64_t{evaluation.opponent_games()} * evaluation.opponents_size(),
                evaluation.games_per_task());
    return faults;
  }

  std::vector<ConfigFault> TryGame(const v1::Config& config) const override {
    const auto game = LoadGame(config.alphazero().game());
    const absl::Status status = game.ok() ? CheckQuickly(**game) : game.status();
    if (status.ok()) return {};
    return {{"alphazero.game", absl::StrCat("cannot be used: ", status.message())}};
  }

  absl::Status CheckMeasurable(const v1::Config& config) const override {
    if (!nashconv::InsistsOnExact(config)) return absl::OkStatus();
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
    const absl::Status counted = CountStates(*game, config.nashconv().max_exact_states()).status();
    return counted.ok() ? counted : nashconv::CannotBeExact(counted.message());
  }

  absl::Status CheckFitsHere(const v1::Config& whole) const override {
    const v1::AlphaZeroConfig& config = whole.alphazero();
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.game()));
    AGON_RETURN_IF_ERROR(CheckBatchFits(game->info(), NetworkFor(game->info(), config.network()),
                                        config.training(), /*on_gpu=*/whole.device() != "cpu"));
    const v1::SelfPlayConfig& self_play = config.self_play();
    const auto games_at_once =
        std::min<int64_t>({self_play.games(), self_play.games_per_task(),
                           int64_t{kGamesPerBatchRow} * self_play.parallel_games()});
    const int simulations =
        std::max(config.search().simulations(), config.search().initial_simulations());
    AGON_RETURN_IF_ERROR(Annotate(SearchMemory(*game, simulations, games_at_once).status(),
                                  "alphazero.search.simulations"));
    return Annotate(SearchMemory(*game, config.evaluation().simulations(),
                                 kGamesPerBatchRow * game->info().players)
                        .status(),
                    "alphazero.evaluation.simulations");
  }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
    return RulesId(game->info());
  }

  std::vector<std::string> KnownRules() const override { return agon::KnownRules(); }

  absl::Status CheckModel(const v1::Config& config, std::string_view bytes) const override {
    AGON_ASSIGN_OR_RETURN(const BoardModel checkpoint, ParseBoardModel(bytes));
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
    if (checkpoint.game->info().spec != game->info().spec) {
      return absl::InvalidArgumentError(absl::StrCat("it plays ", checkpoint.game->info().spec,
                                                     ", but alphazero.game is ",
                                                     game->info().spec));
    }
    const Graph wanted = NetworkFor(game->info(), config.alphazero().network());
    if (GraphToText(checkpoint.graph) == GraphToText(wanted)) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("its network is {", DescribeSettings(checkpoint.graph),
                     "}, but alphazero.network is {", DescribeSettings(wanted), "}"));
  }

  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& config, std::string_view bytes,
      std::string_view /*packed*/) const override {
    AGON_ASSIGN_OR_RETURN(BoardModel model, ParseBoardModel(bytes));
    if (!model.search) model.search = OptionsOf(config.alphazero().search());
    return AsTrainedModel(std::move(model));
  }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      const v1::Config& config, std::string_view /*packed*/) const override {
    AGON_ASSIGN_OR_RETURN(auto game, LoadGame(config.alphazero().game()));
    return EnumerateGame(std::move(game), config.nashconv().max_exact_states());
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game,
                          LoadGame(config.alphazero().game()));
    return [game](const v1::GameRecord& record, bool with_boards) {
      return DescribeRecord(*game, record, with_boards);
    };
  }

 private:
  GenerationPlan generations_;
  nashconv::RetryPlan plan_{generations_};
};

}  // namespace

const Method& GetMethod() {
  static const AlphaZero kMethod;
  return kMethod;
}

}  // namespace agon::alphazero

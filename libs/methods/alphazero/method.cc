#include "schedule/method.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "config/schema.h"
#include "games/conformance.h"
#include "games/registry.h"
#include "methods/alphazero/architecture.h"
#include "methods/alphazero/defaults.h"
#include "methods/alphazero/imported_games.h"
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
#include "nn/residual_network.h"
#include "play/batched_play.h"
#include "play/gtp/outside_engine.h"
#include "play/gtp/protocol.h"
#include "play/match.h"
#include "plugins/engine_flags.h"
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
  const size_t weights = CountWeights(NetworkOfSize((*game)->info(), config.network()));
  // A checkpoint also holds two moments for each weight.
  if (3 * weights * sizeof(float) > kMaxModelBytes / 10 * 9) {
    faults.push_back({"alphazero.network", "is too large for a checkpoint of 2 GiB"});
  }
}

// Keys that the game, or another key, would leave without an effect.
void ValidateEffects(const v1::AlphaZeroConfig& config, const GameInfo& game,
                     std::vector<ConfigFault>& faults) {
  const auto require = [&](bool holds, const char* key, std::string_view needed) {
    if (!holds) faults.push_back({absl::StrCat("alphazero.", key), absl::StrCat("needs ", needed)});
  };
  const v1::NetworkConfig& network = config.network();
  require(
      network.heads() != kCellHeads ||
          IsDefault(network, *v1::NetworkConfig::descriptor()->FindFieldByName("head_channels")),
      "network.head_channels", "dense heads");
  require(config.search().score_weight() == 0 || game.won_on_points, "search.score_weight",
          "a game that is won on points");
  require(!config.search().has_score_scale() || game.won_on_points, "search.score_scale",
          "a game that is won on points");
  require(config.training().ownership_weight() == 0 ||
              (game.has_owners && network.heads() != kDenseHeads),
          "training.ownership_weight", "heads of cells, and a game with owners");
  require(!config.training().has_import_epochs() || config.has_imported_games(),
          "training.import_epochs", "imported_games");
}

void ValidateOpponents(const v1::EvaluationConfig& config, const GameInfo* game,
                       std::vector<ConfigFault>& faults) {
  const std::string key = "alphazero.evaluation.opponents";
  std::set<std::string> seen;
  for (const std::string& name : config.opponents()) {
    const std::optional<int> rollouts = OpponentRollouts(name);
    const bool is_engine =
        name.starts_with(kEnginePrefix) && IsEngineName(absl::StripPrefix(name, kEnginePrefix));
    if (!rollouts && !is_engine) {
      faults.push_back(
          {key, absl::StrCat("may hold random and rollouts:N, with N from 1 to ", kMaxRollouts,
                             ", and engine:NAME, but not ", Quote(name))});
    } else if (!seen.insert(rollouts ? absl::StrCat(*rollouts) : name).second) {
      faults.push_back({key, absl::StrCat("has ", Quote(name), " twice")});
    } else if (is_engine && game != nullptr && !gtp::CheckFitsProtocol(*game).ok()) {
      faults.push_back(
          {key, absl::StrCat("cannot hold an engine: ", gtp::CheckFitsProtocol(*game).message())});
    }
  }
}

void ValidateEvaluation(const v1::EvaluationConfig& config, int players,
                        std::vector<ConfigFault>& faults) {
  const std::string section = "alphazero.evaluation.";
  for (const auto& [key, games] :
       {std::pair("games", config.games()), std::pair("opponent_games", config.opponent_games()),
        std::pair("games_per_task", config.games_per_task()),
        std::pair("ladder_games", config.ladder_games())}) {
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
    if (game.ok()) ValidateEffects(config, (*game)->info(), faults);
    ValidateOpponents(config.evaluation(), game.ok() ? &(*game)->info() : nullptr, faults);
    const auto limit_tasks = [&](const char* key, int64_t games, int per_task) {
      if (games / per_task <= kMaxTasksOfAKind) return;
      faults.push_back({key, absl::StrCat("is too small: it gives a stage more than ",
                                          kMaxTasksOfAKind, " tasks")});
    };
    limit_tasks("alphazero.self_play.games_per_task",
                std::max(config.self_play().games(), config.self_play().initial_games()),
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
    if (!status.ok())
      return {{"alphazero.game", absl::StrCat("cannot be used: ", status.message())}};
    const absl::Status network = NetworkFor(**game, config.alphazero().network()).status();
    if (network.ok()) return {};
    return {{"alphazero.network.heads", std::string(network.message())}};
  }

  void DeriveDefaults(const v1::Config& plain, std::string_view initial_model,
                      v1::Config& written) const override {
    const absl::StatusOr<BoardModel> model = ParseBoardModel(initial_model);
    alphazero::DeriveDefaults(*LoadGame(plain.alphazero().game()).value(), plain.alphazero(),
                              model.ok() ? &*model : nullptr, *written.mutable_alphazero());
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
    AGON_RETURN_IF_ERROR(CheckBatchFits(game->info(), NetworkOfSize(game->info(), config.network()),
                                        config.training(), /*on_gpu=*/whole.device() != "cpu"));
    for (const std::string& opponent : config.evaluation().opponents()) {
      if (gtp::IsOutsideEngine(opponent)) AGON_RETURN_IF_ERROR(gtp::CommandOf(opponent).status());
    }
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
    // The heads are derived, and a run that starts from the model takes its own.
    v1::NetworkConfig network = config.alphazero().network();
    network.set_heads(HasCellHeads(checkpoint.graph) ? kCellHeads : kDenseHeads);
    const Graph wanted = NetworkOfSize(game->info(), network);
    if (checkpoint.graph.settings == wanted.settings) return absl::OkStatus();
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

  absl::StatusOr<std::string> PackFiles(const v1::Config& config) const override {
    if (!config.alphazero().has_imported_games()) return "";
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
    AGON_ASSIGN_OR_RETURN(const v1::ImportedGames games,
                          ImportGames(*game, config.alphazero().imported_games()));
    return games.SerializeAsString();
  }

  absl::Status CheckFiles(const v1::Config& config, std::string_view packed) const override {
    if (!config.alphazero().has_imported_games()) return Method::CheckFiles(config, packed);
    v1::ImportedGames games;
    if (games.ParseFromString(packed) && games.games_size() > 0) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "the run needs the games that alphazero.imported_games names");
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

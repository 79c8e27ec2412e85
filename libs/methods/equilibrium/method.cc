#include "schedule/method.h"

#include "games/conformance.h"
#include "methods/equilibrium/model.h"
#include "methods/equilibrium/plan.h"
#include "methods/equilibrium/report_script.h"
#include "methods/equilibrium/task_kinds.h"
#include "methods/game_records.h"
#include "methods/method_list.h"
#include "methods/nashconv/retry_plan.h"

namespace agon::equilibrium {
namespace {

bool NeedsListing(const v1::Config& config) {
  return UsesCfr(config.equilibrium()) || nashconv::WantsNashConv(config);
}

std::vector<ConfigFault> GameFaults(const absl::Status& status) {
  if (status.ok()) return {};
  return {{"equilibrium.game", absl::StrCat("cannot be used: ", status.message())}};
}

// A game file is read once, when the run is submitted. All else goes by its packed copy, since the
// file may be gone or on another machine.
class Equilibrium final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "steps"; }
  ReportSection report_section() const override { return {.script = kReportScript}; }
  bool GainsFromGpu() const override { return false; }

  std::optional<Traits> TraitsOfGame(const v1::Config& config) const override {
    return TraitsOf(config.equilibrium().game());
  }

  std::string_view MissingTrait(const Traits& game) const override {
    return game.simultaneous ? "players who take turns" : "";
  }

  std::vector<ConfigFault> Validate(const v1::Config& config) const override {
    if (config.nashconv().mode() == "sampled") {
      return {{"nashconv.mode", "cannot be sampled: this method's NashConv is always exact"}};
    }
    if (IsGameFile(config.equilibrium().game())) return {};
    const auto game = LoadGame(config.equilibrium().game());
    return GameFaults(game.ok() ? CheckSizes((*game)->info()) : game.status());
  }

  std::vector<ConfigFault> TryGame(const v1::Config& config) const override {
    if (IsGameFile(config.equilibrium().game())) return {};
    const auto game = LoadGame(config.equilibrium().game());
    return GameFaults(game.ok() ? CheckQuickly(**game) : game.status());
  }

  absl::Status CheckMeasurable(const v1::Config& config) const override {
    if (IsGameFile(config.equilibrium().game()) || !NeedsListing(config)) return absl::OkStatus();
    return Enumerate(config, "").status();
  }

  absl::StatusOr<std::string> PackFiles(const v1::Config& config) const override {
    const std::string& name = config.equilibrium().game();
    if (!IsGameFile(name)) return "";
    AGON_ASSIGN_OR_RETURN(std::string file, ReadGameFile(name));
    AGON_RETURN_IF_ERROR(NeedsListing(config) ? Enumerate(config, file).status()
                                              : LoadPackedGame(name, file).status());
    return file;
  }

  absl::Status CheckFiles(const v1::Config& config, std::string_view packed) const override {
    const std::string& name = config.equilibrium().game();
    if (!IsGameFile(name)) return Method::CheckFiles(config, packed);
    return LoadPackedGame(name, packed).status();
  }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    if (IsGameFile(config.equilibrium().game())) return GameFileRulesId();
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.equilibrium().game()));
    return RulesId(game->info());
  }

  std::vector<std::string> KnownRules() const override { return agon::KnownRules(); }

  absl::Status CheckModel(const v1::Config& whole, std::string_view bytes) const override {
    const v1::EquilibriumConfig& config = whole.equilibrium();
    AGON_ASSIGN_OR_RETURN(const Checkpoint checkpoint, ParseModel(bytes));
    if (UsesCfr(config) == checkpoint.tables.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("it was not trained with ", config.algorithm()));
    }
    const std::string units = TextOf(checkpoint.details, "hidden_units");
    if (!UsesCfr(config) && units != absl::StrCat(config.ppo().hidden_units())) {
      return absl::InvalidArgumentError(absl::StrCat("it has ", Quote(units),
                                                     " hidden units, but equilibrium.ppo has ",
                                                     config.ppo().hidden_units()));
    }
    return IsGameFile(config.game()) ? absl::OkStatus() : LoadModel(whole, bytes, "").status();
  }

  absl::Status CheckStartsFrom(const v1::Config& config, std::string_view /*checkpoint*/,
                               std::string_view /*packed*/) const override {
    if (!UsesCfr(config.equilibrium())) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "CFR cannot start from a model, which holds no regrets; resume its run with more "
        "iterations or, if that was retried, train anew with more");
  }

  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& config, std::string_view bytes, std::string_view packed) const override {
    AGON_ASSIGN_OR_RETURN(auto game, LoadPackedGame(config.equilibrium().game(), packed));
    return ReadTrainedModel(bytes, std::move(game));
  }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(const v1::Config& config,
                                                         std::string_view packed) const override {
    const std::string& name = config.equilibrium().game();
    AGON_ASSIGN_OR_RETURN(auto game, LoadPackedGame(name, packed));
    auto listed =
        EnumerateGame(std::move(game), StateLimit(name, config.nashconv().max_exact_states()));
    if (absl::IsResourceExhausted(listed.status()))
      return TooLargeToList(listed.status().message());
    return Annotate(std::move(listed), name);
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    if (IsGameFile(config.equilibrium().game())) return NoRecordsOfGameFile;
    AGON_ASSIGN_OR_RETURN(const std::shared_ptr<const Game> game,
                          LoadGame(config.equilibrium().game()));
    return [game](const v1::GameRecord& record, bool with_boards) {
      return DescribeRecord(*game, record, with_boards);
    };
  }

 private:
  EquilibriumPlan training_;
  nashconv::RetryPlan plan_{training_};
};

}  // namespace

const Method& GetMethod() {
  static const Equilibrium kMethod;
  return kMethod;
}

}  // namespace agon::equilibrium

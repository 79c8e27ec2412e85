#include "schedule/method.h"

#include "games/gambit/game_file.h"
#include "games/registry.h"
#include "methods/coevolution/arena_game.h"
#include "methods/coevolution/bundle.h"
#include "methods/coevolution/defaults.h"
#include "methods/coevolution/plan.h"
#include "methods/coevolution/report_script.h"
#include "methods/coevolution/trained_model.h"
#include "methods/game_records.h"
#include "methods/method_list.h"
#include "methods/nashconv/retry_plan.h"

namespace agon::coevolution {
namespace {

bool OfGameFile(const v1::Config& config) { return IsGameFile(config.coevolution().game()); }

// A game file is read once, when the run is submitted. All else goes by its packed copy, since the
// file may be gone or on another machine.
class Coevolution final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "generations"; }
  ReportSection report_section() const override {
    return {.script = kReportScript,
            .result_fields = {"champion_matrix"},
            .run_fields = {"cross_seed", "controls"}};
  }

  bool GainsFromGpu() const override { return false; }

  std::vector<ConfigFault> Validate(const v1::Config& config) const override {
    return FindFaults(config);
  }

  std::vector<ConfigFault> FaultsOfNewRun(const v1::Config& config) const override {
    return FindLayoutFaults(config.coevolution());
  }

  std::vector<ConfigFault> TryGame(const v1::Config& config) const override {
    if (OfGameFile(config)) return {};
    const auto game = LoadSidedGame(config.coevolution(), "");
    const absl::Status status = game.ok() ? (*game)->Try() : game.status();
    if (status.ok()) return {};
    return {{"coevolution.game", absl::StrCat("is faulty: ", status.message())}};
  }

  void DeriveDefaults(const v1::Config& plain, std::string_view /*initial_model*/,
                      v1::Config& written) const override {
    coevolution::DeriveDefaults(plain.coevolution(), *written.mutable_coevolution());
  }

  absl::Status CheckMeasurable(const v1::Config& config) const override {
    if (!nashconv::InsistsOnExact(config)) return absl::OkStatus();
    for (const Side side : kSides) {
      if (SettingsOf(config.coevolution(), side).brain == kMlp) continue;
      return absl::InvalidArgumentError("nashconv.mode cannot be exact for recurrent brains");
    }
    if (OfGameFile(config)) return absl::OkStatus();
    const absl::Status listed = Enumerate(config, "").status();
    return absl::IsResourceExhausted(listed) ? nashconv::CannotBeExact(listed.message()) : listed;
  }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    if (OfGameFile(config)) return GameFileRulesId();
    AGON_ASSIGN_OR_RETURN(const auto game, LoadSidedGame(config.coevolution(), ""));
    return game->rules();
  }

  std::vector<std::string> KnownRules() const override {
    std::vector<std::string> all = agon::KnownRules();
    all.push_back(ArenaGame({})->rules());
    return all;
  }

  // A model of a game file is compared with it by those functions that have both.
  absl::Status CheckModel(const v1::Config& config, std::string_view bytes) const override {
    AGON_ASSIGN_OR_RETURN(const BrainFile file, BrainFile::Parse(bytes));
    if (OfGameFile(config)) return absl::OkStatus();
    AGON_ASSIGN_OR_RETURN(const auto game, LoadSidedGame(config.coevolution(), ""));
    return CheckFits(config.coevolution(), *game, file);
  }

  absl::Status CheckStartsFrom(const v1::Config& config, std::string_view bytes,
                               std::string_view packed) const override {
    AGON_ASSIGN_OR_RETURN(const BrainFile file, BrainFile::Parse(bytes));
    AGON_ASSIGN_OR_RETURN(const auto game, LoadSidedGame(config.coevolution(), packed));
    for (const Side side : EvolvingSides(config.coevolution())) {
      if (file.mixtures[side].brains.empty()) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("its ", NameOf(side),
                       " is a mixture, which cannot evolve; start from a champion, or set ",
                       "coevolution.frozen_side to ", NameOf(side)));
    }
    return CheckFits(config.coevolution(), *game, file);
  }

  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& config, std::string_view bytes, std::string_view packed) const override {
    AGON_ASSIGN_OR_RETURN(auto game, LoadSidedGame(config.coevolution(), packed));
    return ReadTrainedModel(config.coevolution(), std::move(game), bytes);
  }

  // The predator/prey world's rules are in a run's config, and not in its models.
  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadLoneModel(
      std::string_view bytes, const std::string& game) const override {
    const Metadata metadata = ParseTensorFile(bytes).value_or(TensorFile()).metadata;
    const std::string own = TextOf(metadata, "game");
    if (TextOf(metadata, "format") != kBrainFormat || own == kPredatorPreyGame) return nullptr;
    v1::Config config;
    config.mutable_coevolution()->set_game(IsSpecOfGameFile(own) ? game : own);
    AGON_ASSIGN_OR_RETURN(const std::string packed, PackFiles(config));
    return LoadModel(config, bytes, packed);
  }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(const v1::Config& config,
                                                         std::string_view packed) const override {
    AGON_ASSIGN_OR_RETURN(const auto game, LoadSidedGame(config.coevolution(), packed));
    return game->Enumerate(config.nashconv().max_exact_states(), {});
  }

  std::vector<std::string> ModelParts() const override {
    return {std::string(NameOf(kPrey)), std::string(NameOf(kPredator)), "mixture"};
  }

  std::string_view HowToNameModels() const override {
    return "a generation needs a side, as in RUN:prey:10, and a mixture needs "
           "coevolution.hall_of_fame.draw: nash";
  }

  absl::StatusOr<std::string> PackFiles(const v1::Config& config) const override {
    if (OfGameFile(config)) {
      AGON_ASSIGN_OR_RETURN(std::string file, ReadGameFile(config.coevolution().game()));
      AGON_RETURN_IF_ERROR(CheckFiles(config, file));
      return file;
    }
    if (!config.coevolution().has_bundle()) return "";
    AGON_ASSIGN_OR_RETURN(const v1::Bundle bundle, ReadBundle(config.coevolution().bundle()));
    AGON_RETURN_IF_ERROR(CheckServes(bundle, config));
    return bundle.SerializeAsString();
  }

  absl::Status CheckFiles(const v1::Config& config, std::string_view packed) const override {
    if (OfGameFile(config)) return LoadSidedGame(config.coevolution(), packed).status();
    if (!config.coevolution().has_bundle()) return Method::CheckFiles(config, packed);
    AGON_ASSIGN_OR_RETURN(const v1::Bundle bundle, UnpackBundle(packed));
    return CheckServes(bundle, config);
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    if (OfGameFile(config)) return NoRecordsOfGameFile;
    AGON_ASSIGN_OR_RETURN(const auto game, LoadSidedGame(config.coevolution(), ""));
    return [game](const v1::GameRecord& record, bool with_boards) {
      return game->Describe(record, with_boards);
    };
  }

 private:
  CoevolutionPlan training_;
  nashconv::RetryPlan plan_{training_};
};

}  // namespace

const Method& GetMethod() {
  static const Coevolution kMethod;
  return kMethod;
}

}  // namespace agon::coevolution

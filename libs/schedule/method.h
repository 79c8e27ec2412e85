#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agon/v1/records.pb.h"
#include "config/config_builder.h"
#include "games/traits.h"
#include "schedule/plan.h"

namespace agon {

class TabularGame;
class TrainedModel;

// Replays a record. Gives the method's fields for `agon games`, or says what is wrong with it.
// The boards are pictures in text, of the start and of the position after each move.
using GameReader = std::function<absl::StatusOr<Json>(const v1::GameRecord&, bool with_boards)>;

// How the report draws a method's runs.
struct ReportSection {
  // JavaScript, as report/page/sections.js describes. Without it, the runs get no charts.
  std::string_view script;
  // The fields of each trial in result.json that the script reads.
  std::vector<std::string> result_fields;
  // The same, of the whole run.
  std::vector<std::string> run_fields;
};

// All that the coordinator and the command line know of a training method.
class Method {
 public:
  virtual ~Method() = default;

  virtual const Plan& plan() const = 0;

  // What Standing counts, in the plural.
  virtual std::string_view unit() const = 0;

  virtual ReportSection report_section() const { return {}; }

  // Of the game that the section's `game` key names. Empty if there is none, or it does not load.
  virtual std::optional<Traits> TraitsOfGame(const v1::Config& /*config*/) const {
    return std::nullopt;
  }

  // What the method needs that such a game lacks. Empty if it can train on it.
  virtual std::string_view MissingTrait(const Traits& /*game*/) const { return "its own game"; }

  // Called only if the game has every trait that is needed.
  virtual std::vector<ConfigFault> Validate(const v1::Config& config) const = 0;
  // Plays a little of a valid config's game, to refuse one that is plainly broken. Clients call it,
  // and the coordinator does not, so a run's first task should check the same.
  virtual std::vector<ConfigFault> TryGame(const v1::Config& /*config*/) const { return {}; }

  // Gives keys that a new run's config leaves out the values that suit its game. `plain` is the
  // same config with the schema's defaults, and has passed the checks above. Only clients call it.
  // `initial_model` is empty unless the run starts from one.
  virtual void DeriveDefaults(const v1::Config& /*plain*/, std::string_view /*initial_model*/,
                              v1::Config& /*written*/) const {}

  // Faults in a valid config that keep a run from starting, but not a stored one from going on.
  virtual std::vector<ConfigFault> FaultsOfNewRun(const v1::Config& /*config*/) const { return {}; }

  // Refuses an exact NashConv that would prove too large only after training. It may take as long
  // as the measurement, so clients call it, and the coordinator does not.
  virtual absl::Status CheckMeasurable(const v1::Config& /*config*/) const {
    return absl::OkStatus();
  }
  // Refuses tasks for which this machine has too little memory, or lacks an outside engine.
  virtual absl::Status CheckFitsHere(const v1::Config& /*config*/) const {
    return absl::OkStatus();
  }

  // Whether `device: auto` should look for a GPU on behalf of a local run.
  virtual bool GainsFromGpu() const { return true; }

  // Names the game's code and its version. Only agents that have it get the run's tasks.
  virtual absl::StatusOr<std::string> Rules(const v1::Config& config) const = 0;

  // All that Rules can give in this build.
  virtual std::vector<std::string> KnownRules() const = 0;

  // Whether `checkpoint` loads, and fits the config.
  virtual absl::Status CheckModel(const v1::Config& config, std::string_view checkpoint) const = 0;

  // Whether a new run can take its start from a model that fits. `packed` is what PackFiles gave.
  virtual absl::Status CheckStartsFrom(const v1::Config& /*config*/,
                                       std::string_view /*checkpoint*/,
                                       std::string_view /*packed*/) const {
    return absl::OkStatus();
  }

  // One of a run's checkpoints, for matches and, if it searches, for the commands that play.
  virtual absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& /*config*/, std::string_view /*checkpoint*/,
      std::string_view /*packed*/) const {
    return absl::InvalidArgumentError("the models of its method cannot play");
  }

  // The same for a file without a run, of a method that Methods::Fitting never offers. Null unless
  // it is this method's, and names a game that loads. `game` is the path of its game file, if it
  // has one.
  virtual absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadLoneModel(
      std::string_view /*checkpoint*/, const std::string& /*game*/) const {
    return nullptr;
  }

  // Lists the config's game, for exact values and tables. ResourceExhausted if it is too large, and
  // NashConv can be sampled instead. Here and above, `packed` is what PackFiles gave.
  virtual absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(const v1::Config& config,
                                                                 std::string_view packed) const;

  // The folders under checkpoints/ that hold a part of a model, which RUN:PART names.
  virtual std::vector<std::string> ModelParts() const { return {}; }

  // Advice for someone who has named a model that a run lacks.
  virtual std::string_view HowToNameModels() const { return ""; }

  // The files that the config names, as one artifact that travels with the run. Empty if it names
  // none.
  virtual absl::StatusOr<std::string> PackFiles(const v1::Config& /*config*/) const { return ""; }

  // Whether `packed` is what PackFiles could give for the config.
  virtual absl::Status CheckFiles(const v1::Config& /*config*/, std::string_view packed) const {
    return packed.empty() ? absl::OkStatus()
                          : absl::InvalidArgumentError("the config names no files");
  }

  virtual absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const = 0;
};

// Whether a config's checks include Method::TryGame.
enum class GameTrial : uint8_t { kPlay, kSkip };

// Methods by the name of their config section.
class Methods {
 public:
  explicit Methods(std::map<std::string, const Method*> methods) : methods_(std::move(methods)) {}

  absl::StatusOr<const Method*> For(const v1::Config& config) const;
  // Null if there is none.
  const Method* Named(const std::string& name) const;

  // The names of those that can train on such a game.
  std::vector<std::string> Fitting(const Traits& game) const;
  // Also refuses a run that was made with other rules than this build's.
  absl::StatusOr<const Method*> For(const v1::RunRecord& run) const;

  std::vector<std::string> KnownRules() const;
  std::vector<std::string> ModelParts() const;
  // Null if no method's LoadLoneModel takes it.
  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadLoneModel(std::string_view checkpoint,
                                                                    const std::string& game) const;

  // Finishes `builder` with the checks of every key and of the config's method. `stored` is the
  // config of the run that is to go on, if it is not a new one.
  absl::StatusOr<v1::Config> Resolve(ConfigBuilder builder, const v1::Config* stored = nullptr,
                                     GameTrial trial = GameTrial::kPlay) const;
  // The same for a new run, with its method's derived defaults.
  absl::StatusOr<v1::Config> ResolveNew(ConfigBuilder builder,
                                        std::string_view initial_model = "") const;

 private:
  // Says which trait the config's game lacks, and which methods would fit.
  std::optional<ConfigFault> TraitFault(const Method& method, const v1::Config& config) const;

  std::map<std::string, const Method*> methods_;
};

}  // namespace agon

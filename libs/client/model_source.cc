#include "client/model_source.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "client/connection.h"
#include "client/policy_tables.h"
#include "games/gambit/game_file.h"
#include "games/registry.h"
#include "methods/methods.h"
#include "nn/checkpoint.h"
#include "nn/safetensors.h"
#include "play/table_model.h"
#include "schedule/plan.h"
#include "solvers/policy_file.h"

namespace agon {
namespace {

struct ModelName {
  std::string run;
  std::optional<int64_t> seed;
  std::string folder;  // That of a part of the model.
  std::string checkpoint = "best";
};

absl::StatusOr<ModelName> ParseModelName(const std::string& model) {
  // A directory's path may hold colons too, but a run id cannot.
  const size_t colon = model.find(':', model.rfind('/') + 1);
  ModelName name{.run = model.substr(0, colon)};
  if (colon == std::string::npos) return name;
  std::vector<std::string> parts = absl::StrSplit(model.substr(colon + 1), ':');
  int64_t number = 0;
  if (parts[0].starts_with("seed-") && absl::SimpleAtoi(parts[0].substr(5), &number)) {
    name.seed = number;
    parts.erase(parts.begin());
  }
  if (!parts.empty() && std::ranges::count(AllMethods().ModelParts(), parts[0]) > 0) {
    name.folder = parts[0] + "/";
    parts.erase(parts.begin());
  }
  if (parts.empty()) return name;
  name.checkpoint = parts[0];
  if (absl::SimpleAtoi(parts[0], &number) && number >= 0) {
    name.checkpoint = absl::StrCat("generation-", number);
  } else if (parts[0] != "latest" && parts[0] != "previous" && parts[0] != "best") {
    name.checkpoint.clear();
  }
  if (parts.size() == 1 && !name.checkpoint.empty()) return name;
  return absl::InvalidArgumentError(absl::StrCat("cannot read ", Quote(model), ". ", ModelHelp()));
}

absl::StatusOr<ModelSource> ReadFromFile(const Path& path) {
  ModelSource source;
  AGON_ASSIGN_OR_RETURN(source.bytes, ReadFile(path, kMaxModelBytes));
  // Whoever parses the model reports what is wrong with it.
  const TensorFile file = ParseTensorFile(source.bytes).value_or(TensorFile());
  const TrainingHistory history = TrainingHistory::Read(file.metadata).value_or(TrainingHistory());
  if (history.total_steps > 0) source.seed = history.seed;
  source.game = TextOf(file.metadata, "game");
  return source;
}

absl::StatusOr<ModelSource> ReadFromRun(const ClientOptions& options, const ModelName& name) {
  AGON_ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(options, name.run, Access::kRead));
  AGON_ASSIGN_OR_RETURN(const v1::GetRunResponse snapshot, run.store().GetRun(run.id));
  const int64_t first = snapshot.run().config().seed();
  const int64_t last = first + snapshot.run().config().num_runs() - 1;
  const int64_t seed = name.seed.value_or(first == last ? first : -1);
  if (seed < first || seed > last) {
    return absl::InvalidArgumentError(absl::StrCat("run ", run.id, " has the seeds ", first, " to ",
                                                   last, "; name one, as in ", run.id, ":seed-",
                                                   first));
  }
  const Trial trial{snapshot.run(), static_cast<int>(seed - first)};
  AGON_ASSIGN_OR_RETURN(GameSource game, SourceOfRun(run.store(), snapshot.run(), run.id));
  absl::StatusOr<std::string> found =
      run.store().ReadView(run.id, trial.CheckpointPath(name.folder + name.checkpoint));
  if (const std::string_view advice = game.method->HowToNameModels();
      absl::IsNotFound(found.status()) && !advice.empty()) {
    return absl::NotFoundError(absl::StrCat(found.status().message(), "; ", advice));
  }
  AGON_ASSIGN_OR_RETURN(std::string bytes, std::move(found));
  return ModelSource{.bytes = std::move(bytes), .seed = seed, .of_run = std::move(game)};
}

absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTable(const ClientOptions& options,
                                                              const std::string& file,
                                                              const std::string& game) {
  // Whoever made the table may have raised the limit.
  AGON_ASSIGN_OR_RETURN(const GameSource source,
                        GameOfPolicy(options, file, game, {"nashconv.max_exact_states=1e7"}));
  AGON_ASSIGN_OR_RETURN(std::unique_ptr<TabularGame> listed, RequireListed(source.Enumerate()));
  if (listed->game() == nullptr) {
    return absl::InvalidArgumentError(file + ": a world's table can be measured, but cannot play");
  }
  AGON_ASSIGN_OR_RETURN(PolicyTable table, ReadPolicyFile(file, *listed));
  return AsTrainedModel(std::move(listed), std::move(table));
}

// Asks each method that fits the game.
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadForGame(std::string_view checkpoint,
                                                                const std::string& game) {
  AGON_ASSIGN_OR_RETURN(const std::vector<GameSource> sources, DefaultSources(game));
  absl::StatusOr<std::shared_ptr<const TrainedModel>> model;
  for (const auto& [config, method, packed_files] : sources) {
    model = method->LoadModel(config, checkpoint, packed_files);
    if (model.ok()) break;
  }
  return model;
}

}  // namespace

std::string ModelHelp() {
  return absl::StrCat(
      "A checkpoint file, or RUN[:seed-N][:", absl::StrJoin(AllMethods().ModelParts(), "|"),
      "][:latest|previous|best|GENERATION]");
}

absl::StatusOr<ModelSource> ReadModel(const ClientOptions& options, const std::string& model) {
  std::error_code error;
  if (std::filesystem::is_regular_file(model, error) ||
      (model.ends_with(".safetensors") && !FindRun(options, model).ok())) {
    return ReadFromFile(model);
  }
  AGON_ASSIGN_OR_RETURN(const ModelName name, ParseModelName(model));
  return ReadFromRun(options, name);
}

bool IsTableFile(std::string_view model) { return absl::EndsWithIgnoreCase(model, ".json"); }

absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTrainedModel(const ClientOptions& options,
                                                                     const std::string& model,
                                                                     const std::string& game) {
  if (IsTableFile(model)) return LoadTable(options, model, game);
  AGON_ASSIGN_OR_RETURN(const ModelSource source, ReadModel(options, model));
  return LoadTrainedModel(source, model, game);
}

absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTrainedModel(const ModelSource& source,
                                                                     const std::string& model,
                                                                     const std::string& game) {
  if (source.of_run) {
    const auto& [config, method, packed_files] = *source.of_run;
    return Annotate(method->LoadModel(config, source.bytes, packed_files), model);
  }
  absl::StatusOr<BoardModel> board_model = Annotate(ParseBoardModel(source.bytes), model);
  if (board_model.ok()) return AsTrainedModel(*std::move(board_model));
  if (!IsOfAnotherKind(source.bytes)) return board_model.status();
  const bool of_file = IsSpecOfGameFile(source.game);
  if (of_file && game.empty())
    return absl::InvalidArgumentError(model + " plays a game file, so give --game");
  if (auto lone = AllMethods().LoadLoneModel(source.bytes, game); !lone.ok() || *lone != nullptr)
    return Annotate(std::move(lone), model);
  if (of_file) return Annotate(LoadForGame(source.bytes, game), model);
  if (LoadGame(source.game).ok()) return Annotate(LoadForGame(source.bytes, source.game), model);
  return absl::InvalidArgumentError(
      absl::StrCat(board_model.status().message(),
                   "; for a match, name its run, whose config defines its game"));
}

}  // namespace agon

#include "client/policy_tables.h"

#include "base/text.h"
#include "games/gambit/game_file.h"
#include "play/contestant.h"
#include "solvers/policy_file.h"

namespace agon {
namespace {

// A model may come from another method than the one that `game` has.
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModelFor(const ClientOptions& options,
                                                                 const std::string& name,
                                                                 const GameSource& game,
                                                                 const TabularGame& listed) {
  AGON_ASSIGN_OR_RETURN(const ModelSource source, ReadModel(options, name));
  auto model = Annotate(game.method->LoadModel(game.config, source.bytes, game.packed_files), name);
  if (!model.ok()) {
    if (auto on_its_own = LoadTrainedModel(source, name); on_its_own.ok()) model = on_its_own;
  } else if (listed.game() == nullptr) {
    return model;
  }
  if (!model.ok()) return model;
  const std::string& own = (*model)->environment().info().name;
  const std::string wanted = listed.game() != nullptr
                                 ? listed.game()->info().spec
                                 : absl::StrCat(GameName(game.config), " ", listed.terms());
  if (own == wanted) return model;
  return absl::InvalidArgumentError(absl::StrCat(name, ": it plays ", own, ", not ", wanted));
}

// The likely cause of a misfit is that the table is for another game.
absl::StatusOr<PolicyTable> ReadTableFile(const std::string& file, const GameSource& game,
                                          const TabularGame& listed) {
  absl::StatusOr<PolicyTable> table = ReadPolicyFile(file, listed);
  if (table.ok()) return table;
  const std::string own = GameOfPolicyFile(file).value_or("");
  if (own.empty() || own == NameForTable(game, listed)) return table;
  return absl::InvalidArgumentError(
      absl::StrCat(table.status().message(), "; it says that it is for ", OnOneLine(own)));
}

}  // namespace

absl::StatusOr<PolicyTable> TableOf(const ClientOptions& options, const std::string& policy,
                                    const GameSource& game, const TabularGame& listed) {
  if (policy == kUniformPolicy) return UniformTable(listed);
  if (IsTableFile(policy)) return ReadTableFile(policy, game, listed);
  AGON_ASSIGN_OR_RETURN(const auto model, LoadModelFor(options, policy, game, listed));
  return model->ToTable(listed, {});
}

absl::StatusOr<ExactValues> ValuesOf(const ClientOptions& options, const std::string& policy,
                                     const GameSource& game, const TabularGame& listed) {
  if (policy == kUniformPolicy || IsTableFile(policy)) {
    AGON_ASSIGN_OR_RETURN(PolicyTable table, TableOf(options, policy, game, listed));
    return listed.Evaluate(std::move(table), {});
  }
  AGON_ASSIGN_OR_RETURN(const auto model, LoadModelFor(options, policy, game, listed));
  return model->Evaluate(listed, {});
}

absl::StatusOr<GameSource> GameOfPolicy(const ClientOptions& options, const std::string& policy,
                                        const std::string& game,
                                        const std::vector<std::string>& overrides) {
  std::string name = game;
  if (name.empty() && IsTableFile(policy)) {
    AGON_ASSIGN_OR_RETURN(name, GameOfPolicyFile(policy));
  } else if (name.empty() && policy != kUniformPolicy) {
    AGON_ASSIGN_OR_RETURN(const ModelSource source, ReadModel(options, policy));
    name = source.game;
    if (source.of_run) return WithOverrides(*source.of_run, overrides);
  }
  if (name.empty() || IsSpecOfGameFile(name)) {
    return absl::InvalidArgumentError(policy + " does not say where its game is, so give --game");
  }
  absl::StatusOr<GameSource> found = FindGame(options, name, Prefer::kGame, overrides);
  return game.empty() ? Annotate(std::move(found),
                                 absl::StrCat("the game of ", policy, ", which --game can replace"))
                      : found;
}

std::string NameForTable(const GameSource& game, const TabularGame& listed) {
  const std::string name = GameName(game.config);
  return listed.game() == nullptr || IsGameFile(name) ? name : listed.game()->info().spec;
}

}  // namespace agon

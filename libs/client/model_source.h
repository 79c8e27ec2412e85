#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "agon/v1/config.pb.h"
#include "client/client_options.h"
#include "client/game_source.h"
#include "play/contestant.h"

namespace agon {

// How a model is named, for people.
std::string ModelHelp();

struct ModelSource {
  std::string bytes;
  // Its trial's, if that is known.
  std::optional<int64_t> seed;
  // Its run's game, if it was named by its run.
  std::optional<GameSource> of_run;
  // Otherwise, the game that the file names.
  std::string game;
};

// The checkpoint that `model` names.
absl::StatusOr<ModelSource> ReadModel(const ClientOptions& options, const std::string& model);

// Whether the name is that of a policy table's file.
bool IsTableFile(std::string_view model);

// A model or a table, ready to play. A file must be of a game with turns: others need their run's
// config. `game`, if it is not empty, is for a file that does not say where its game is.
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTrainedModel(const ClientOptions& options,
                                                                     const std::string& model,
                                                                     const std::string& game = "");
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTrainedModel(const ModelSource& source,
                                                                     const std::string& model,
                                                                     const std::string& game = "");

}  // namespace agon

#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "agon/v1/config.pb.h"
#include "client/client_options.h"
#include "play/contestant.h"

namespace agon {

// How a model is named, for people.
std::string ModelHelp();

struct ModelSource {
  std::string bytes;
  // Its trial's, if that is known.
  std::optional<int64_t> seed;
  // Its run's, if it was named by its run.
  std::optional<v1::Config> config;
};

// The checkpoint that `model` names.
absl::StatusOr<ModelSource> ReadModel(const ClientOptions& options, const std::string& model);

// The same, ready to play. A file must be a board game's: others need their run's config.
absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadTrainedModel(const ClientOptions& options,
                                                                     const std::string& model);

}  // namespace agon

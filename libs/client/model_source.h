#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "agon/v1/config.pb.h"
#include "client/client_options.h"

namespace agon {

inline constexpr const char* kModelHelp =
    "A checkpoint file, or RUN[:seed-N][:prey|predator][:latest|previous|best|GENERATION]";

struct ModelSource {
  std::string bytes;
  // Its trial's, if that is known.
  std::optional<int64_t> seed;
  // Its run's, if it was named by its run.
  std::optional<v1::Config> config;
};

// The checkpoint that `model` names.
absl::StatusOr<ModelSource> ReadModel(const ClientOptions& options, const std::string& model);

}  // namespace agon

#pragma once

#include <string>

#include "nn/checkpoint.h"
#include "schedule/task_handler.h"

namespace agon::alphazero {

inline absl::StatusOr<Checkpoint> LoadModel(const TaskContext& context, const std::string& hash) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(hash));
  return Annotate(ParseCheckpoint(bytes), "model " + hash);
}

}  // namespace agon::alphazero

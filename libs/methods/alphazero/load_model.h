#pragma once

#include <string>

#include "nn/board_model.h"
#include "schedule/task_handler.h"

namespace agon::alphazero {

inline absl::StatusOr<BoardModel> LoadModel(const TaskContext& context, const std::string& hash) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(hash));
  return Annotate(ParseBoardModel(bytes), "model " + hash);
}

}  // namespace agon::alphazero

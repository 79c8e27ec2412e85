#pragma once

#include "schedule/task_handler.h"

namespace agon {

// Every method's handlers. The two are in separate libraries, so that only what calls LearnerTasks
// links LibTorch.
TaskHandlers WorkerTasks();
TaskHandlers LearnerTasks();

}  // namespace agon

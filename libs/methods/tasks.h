#pragma once

#include "schedule/task_handler.h"

namespace agon {

// Every method's handlers.
TaskHandlers WorkerTasks();
TaskHandlers LearnerTasks();

}  // namespace agon

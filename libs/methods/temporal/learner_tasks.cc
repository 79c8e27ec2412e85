#include "methods/method_list.h"
#include "methods/temporal/task_kinds.h"
#include "methods/temporal/training.h"

namespace agon::temporal {

void AddLearnerTasks(TaskHandlers& handlers) { handlers[kTrain] = HandleTraining; }

}  // namespace agon::temporal

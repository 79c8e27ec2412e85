#include "methods/method_list.h"
#include "methods/tasks.h"

namespace agon {

TaskHandlers WorkerTasks() {
  TaskHandlers handlers;
#define AGON_ADD(name) name::AddWorkerTasks(handlers);
  AGON_FOR_EACH_METHOD(AGON_ADD)
  return handlers;
}

}  // namespace agon

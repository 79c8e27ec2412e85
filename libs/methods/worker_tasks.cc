#include "methods/method_list.h"
#include "methods/tasks.h"

namespace agon {

#define AGON_DECLARE(name)                     \
  namespace name {                             \
  void AddWorkerTasks(TaskHandlers& handlers); \
  }
AGON_FOR_EACH_METHOD(AGON_DECLARE)

TaskHandlers WorkerTasks() {
  TaskHandlers handlers;
#define AGON_ADD(name) name::AddWorkerTasks(handlers);
  AGON_FOR_EACH_METHOD(AGON_ADD)
  return handlers;
}

}  // namespace agon

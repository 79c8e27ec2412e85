#include "methods/method_list.h"
#include "methods/tasks.h"

namespace agon {

#define AGON_DECLARE(name)                      \
  namespace name {                              \
  void AddLearnerTasks(TaskHandlers& handlers); \
  }
AGON_FOR_EACH_METHOD(AGON_DECLARE)

TaskHandlers LearnerTasks() {
  TaskHandlers handlers;
#define AGON_ADD(name) name::AddLearnerTasks(handlers);
  AGON_FOR_EACH_METHOD(AGON_ADD)
  return handlers;
}

}  // namespace agon

#pragma once

#include "schedule/method.h"
#include "schedule/task_handler.h"

// Every method, by the name of its config section.
#define AGON_FOR_EACH_METHOD(X) X(alphazero) X(coevolution) X(temporal)

// What each method's folder defines: in its plan, worker and learner library.
#define AGON_DECLARE_METHOD(name)               \
  namespace agon::name {                        \
  const Method& GetMethod();                    \
  void AddWorkerTasks(TaskHandlers& handlers);  \
  void AddLearnerTasks(TaskHandlers& handlers); \
  }
AGON_FOR_EACH_METHOD(AGON_DECLARE_METHOD)

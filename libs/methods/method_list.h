#pragma once

// Every method, by the name of its config section. Its folder defines, in a namespace of that name:
//   const Method& GetMethod();
//   void AddWorkerTasks(TaskHandlers&);
//   void AddLearnerTasks(TaskHandlers&);
#define AGON_FOR_EACH_METHOD(X) X(alphazero)

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "services/coordinator/run_driver.h"

namespace agon {

// The thread that drives every running run: at once when told of a change, and twice a second in
// any case, so that nothing depends on being told.
class Reconciler {
 public:
  Reconciler(Store& store, const Methods& methods, Dispatcher& dispatcher)
      : store_(store), methods_(methods), dispatcher_(dispatcher) {}

  // It runs until this object is destroyed.
  void Start();

  void Wake(const std::string& run_id);

 private:
  void Run(const std::stop_token& stop);
  void Sweep();
  // Logs an error unless it repeats the last one about `subject`.
  void Report(const std::string& subject, const absl::Status& status);

  Store& store_;
  const Methods& methods_;
  Dispatcher& dispatcher_;

  // For the thread alone.
  std::map<std::string, RunDriver> drivers_;
  std::map<std::string, std::string> last_errors_;

  Mutex mutex_;
  const std::unique_ptr<Signal> woken_ = Runtime::Current().NewSignal();
  std::set<std::string> changed_ ABSL_GUARDED_BY(mutex_);

  std::optional<Thread> thread_;
};

}  // namespace agon

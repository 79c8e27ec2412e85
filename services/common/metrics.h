#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace agon {

// One value of a metric. It is a counter if its name ends in _total, and a gauge if not.
struct Sample {
  std::string name;
  std::string help;
  std::map<std::string, std::string> labels;
  double value = 0;
};

// Reads a daemon's own metrics, on any thread.
using Sampler = std::function<std::vector<Sample>()>;

// The metrics that every daemon has. Thread-safe.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void CountCall(std::string_view method, absl::StatusCode code, double seconds);

  // These and `samples`, in Prometheus's text format.
  std::string Render(std::vector<Sample> samples) const;

 private:
  struct Families;
  const std::unique_ptr<Families> families_;
};

}  // namespace agon

#include "services/common/metrics.h"

#include <algorithm>

#include "base/host.h"
#include "prometheus/counter.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"

namespace agon {

struct Metrics::Families {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("agon_calls_total")
                                                       .Help("Calls that were answered or refused.")
                                                       .Register(registry);
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram()
          .Name("agon_call_seconds")
          .Help("The time of calls that succeeded.")
          .Register(registry);
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}

Metrics::~Metrics() = default;

void Metrics::CountCall(std::string_view method, absl::StatusCode code, double seconds) {
  const std::string name(method);
  families_->calls.Add({{"method", name}, {"code", absl::StatusCodeToString(code)}}).Increment();
  if (code != absl::StatusCode::kOk) return;
  const prometheus::Histogram::BucketBoundaries bounds = {0.001, 0.003, 0.01, 0.03, 0.1,
                                                          0.3,   1,     3,    10,   30};
  families_->seconds.Add({{"method", name}}, bounds).Observe(seconds);
}

std::string Metrics::Render(std::vector<Sample> samples) const {
  samples.push_back({"agon_build_info",
                     "Always 1.",
                     {{"version", std::string(Version())}, {"build", std::string(BuildId())}},
                     1});
  samples.push_back({"process_cpu_seconds_total", "CPU time.", {}, ProcessCpuSeconds()});
  samples.push_back({"process_resident_memory_bytes",
                     "Memory in RAM.",
                     {},
                     static_cast<double>(ResidentBytes())});

  std::vector<prometheus::MetricFamily> families = families_->registry.Collect();
  for (const Sample& sample : samples) {
    auto family = std::ranges::find(families, sample.name, &prometheus::MetricFamily::name);
    if (family == families.end()) {
      using Type = prometheus::MetricType;
      const Type type = sample.name.ends_with("_total") ? Type::Counter : Type::Gauge;
      family = families.insert(family, {sample.name, sample.help, type});
    }
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    for (const auto& [name, value] : sample.labels) metric.label.push_back({name, value});
    metric.counter.value = metric.gauge.value = sample.value;
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace agon

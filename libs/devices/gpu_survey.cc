#include "devices/gpu_survey.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "base/child_process.h"
#include "base/files.h"
#include "base/text.h"
#include "devices/device_names.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

// The first use of CUDA reads gigabytes of libraries, perhaps over a network.
constexpr absl::Duration kTrialTimeout = absl::Minutes(3);

SurveyedGpu TryGpu(const std::string& program, const GpuInfo& info) {
  const absl::StatusOr<Json> report = TryDeviceInChild(program, info.device);
  return {info, report.status(), report.ok() && report->value("bf16", false)};
}

}  // namespace

absl::StatusOr<Json> TryDeviceInChild(const std::string& program, const std::string& device) {
  const int output = memfd_create("output", MFD_CLOEXEC);
  if (output < 0) return absl::ErrnoToStatus(errno, "cannot make a file in memory");
  const absl::Cleanup release = [output] { close(output); };
  AGON_ASSIGN_OR_RETURN(const auto child, ChildProcess::Start({program, kTryDeviceFlag, device},
                                                              {.output = output, .error = output}));
  const std::optional<int> exit_status = child->Wait(kTrialTimeout);
  if (!exit_status) {
    return absl::DeadlineExceededError("a small computation did not end within " +
                                       absl::FormatDuration(kTrialTimeout));
  }
  AGON_ASSIGN_OR_RETURN(const std::string printed,
                        ReadFile(absl::StrCat("/proc/self/fd/", output)));
  const std::string line = ToUtf8(LastLine(printed));
  Json report = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (*exit_status != 0 || !report.is_object()) {
    return absl::InternalError(absl::StrCat("a small computation ended its process with status ",
                                            *exit_status, line.empty() ? "" : ": ", line));
  }
  if (report.contains("error")) return absl::UnavailableError(report.value("error", ""));
  return report;
}

std::vector<GpuInfo> GpuSurvey::Working() const {
  std::vector<GpuInfo> working;
  for (const SurveyedGpu& gpu : gpus) {
    if (gpu.outcome.ok()) working.push_back(gpu.info);
  }
  return working;
}

std::vector<std::string> GpuSurvey::Problems() const {
  if (!driver.ok()) return {std::string(driver.message())};
  std::vector<std::string> problems;
  for (const SurveyedGpu& gpu : gpus) {
    if (gpu.outcome.ok()) continue;
    problems.push_back(absl::StrCat(gpu.info.device, " (", gpu.info.name, ", compute capability ",
                                    gpu.info.compute_capability, ", driver for CUDA ", cuda_version,
                                    ") does not work: ", gpu.outcome.message()));
  }
  return problems;
}

GpuSurvey SurveyGpus(const absl::StatusOr<NvidiaDriver>& driver, std::string_view wanted,
                     const std::string& program) {
  if (!driver.ok()) return {.driver = driver.status()};
  GpuSurvey survey{.cuda_version = driver->cuda_version};
  std::vector<std::future<SurveyedGpu>> trials;
  for (const GpuInfo& gpu : driver->gpus) {
    if (DeviceMatches(wanted, gpu.device)) {
      trials.push_back(std::async(std::launch::async, TryGpu, program, gpu));
    }
  }
  for (std::future<SurveyedGpu>& trial : trials) survey.gpus.push_back(trial.get());
  if (survey.gpus.empty()) {
    survey.driver =
        absl::NotFoundError("the last GPU of this machine is " + driver->gpus.back().device);
  }
  return survey;
}

absl::StatusOr<std::vector<GpuInfo>> UsableGpus(std::string_view wanted,
                                                const std::string& program) {
  if (!IsDeviceName(wanted)) {
    return absl::InvalidArgumentError("the device must be auto, cpu, cuda or cuda:N, not " +
                                      Quote(wanted));
  }
  if (wanted == "cpu") return std::vector<GpuInfo>();
  const GpuSurvey survey = SurveyGpus(QueryNvidiaDriver(), wanted, program);
  std::vector<GpuInfo> working = survey.Working();
  if (working.empty() && wanted != "auto") {
    return absl::InvalidArgumentError(absl::StrCat(
        "there is no device ", Quote(wanted), " to use: ", absl::StrJoin(survey.Problems(), "; ")));
  }
  if (absl::IsNotFound(survey.driver)) return working;
  for (const std::string& problem : survey.Problems()) {
    spdlog::warn("{}{}", working.empty() ? "using the CPU, since " : "", problem);
  }
  return working;
}

}  // namespace agon

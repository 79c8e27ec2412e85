// doctor.

#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/host.h"
#include "base/installation.h"
#include "devices/gpu_survey.h"
#include "nn/cpu/cpu_network.h"
#include "tools/cli/cli.h"
#include "tools/cli/output.h"

namespace agon {
namespace {

struct DoctorArgs {
  bool json = false;
};

struct Diagnosis {
  std::string cpu = CpuType();
  int cores = UsableCores();
  std::vector<std::string> instructions = VectorInstructions();
  std::string int8_kernels = Int8Kernels();
  // What the learner reports from the CPU.
  absl::StatusOr<Json> libtorch = TryDeviceInChild(SiblingProgram("agon-learner"), "cpu");
  GpuSurvey survey = SurveyGpus(QueryNvidiaDriver(), "auto", SiblingProgram("agon-learner"));

  bool cpu_has_bf16() const { return libtorch.ok() && libtorch->value("bf16", false); }
  std::string auto_device() const { return survey.Working().empty() ? "cpu" : "cuda"; }

  std::vector<std::string> Obstacles() const {
    std::vector<std::string> obstacles = survey.Problems();
    if (auto_device() != "cpu") return obstacles;
    const auto has = [&](const char* name) { return std::ranges::count(instructions, name) > 0; };
    if (!has("avx512_vnni") && !has("avx_vnni")) {
      obstacles.emplace_back("the CPU has no VNNI instructions, which speed up self-play in int8");
    }
    if (!has("avx512_bf16")) {
      obstacles.emplace_back("the CPU has no AVX-512 BF16 instructions, so it trains in fp32");
    }
    return obstacles;
  }
};

Json ErrorAsJson(const absl::Status& status) {
  return status.ok() ? Json() : Json(status.message());
}

Json DiagnosisAsJson(const Diagnosis& found) {
  Json gpus = Json::array();
  for (const SurveyedGpu& gpu : found.survey.gpus) {
    gpus.push_back({{"device", gpu.info.device},
                    {"name", gpu.info.name},
                    {"compute_capability", gpu.info.compute_capability},
                    {"memory_bytes", gpu.info.memory_bytes},
                    {"works", gpu.outcome.ok()},
                    {"bf16", gpu.bf16},
                    {"error", ErrorAsJson(gpu.outcome)}});
  }
  Json libtorch = found.libtorch.ok() ? found.libtorch->at("libtorch") : Json::object();
  libtorch["works"] = found.libtorch.ok();
  libtorch["error"] = ErrorAsJson(found.libtorch.status());
  const std::string& cuda = found.survey.cuda_version;
  return {{"version", Version()},
          {"cpu",
           {{"name", found.cpu},
            {"cores", found.cores},
            {"instructions", found.instructions},
            {"int8_kernels", found.int8_kernels},
            {"bf16", found.cpu_has_bf16()}}},
          {"libtorch", libtorch},
          {"driver",
           {{"cuda_version", cuda.empty() ? Json() : Json(cuda)},
            {"error", ErrorAsJson(found.survey.driver)}}},
          {"gpus", gpus},
          {"device", found.auto_device()},
          {"obstacles", found.Obstacles()}};
}

void PrintDiagnosis(const Diagnosis& found) {
  const auto line = [](std::string_view topic, std::string_view text) {
    std::cout << absl::StrFormat("%-10s%s\n", topic, text);
  };
  line("Agon", Version());
  line("CPU", absl::StrCat(found.cpu, ", ", found.cores, found.cores == 1 ? " core" : " cores"));
  line("", "vector instructions: " + absl::StrJoin(found.instructions, " "));
  line("", absl::StrCat("self-play in int8 with ", found.int8_kernels, ", training in ",
                        found.cpu_has_bf16() ? "bf16" : "fp32"));
  if (found.libtorch.ok()) {
    const Json& library = found.libtorch->at("libtorch");
    line("LibTorch", library.value("version", "") + ", " + library.value("file", ""));
  } else {
    line("LibTorch", "does not work");
  }
  if (found.survey.driver.ok()) line("Driver", "for CUDA up to " + found.survey.cuda_version);
  for (const SurveyedGpu& gpu : found.survey.gpus) {
    line(gpu.info.device,
         absl::StrCat(gpu.info.name, ", compute capability ", gpu.info.compute_capability, ", ",
                      gpu.info.memory_bytes >> 20, " MiB"));
    line("", gpu.outcome.ok() ? absl::StrCat("works: self-play in fp16, training in ",
                                             gpu.bf16 ? "bf16" : "fp32")
                              : "does not work");
  }
  if (!found.libtorch.ok()) return;
  std::cout << "\ndevice: auto uses " << (found.auto_device() == "cpu" ? "the CPU" : "the GPU")
            << ".\n";
  const std::vector<std::string> obstacles = found.Obstacles();
  if (!obstacles.empty()) std::cout << "Why not something faster:\n";
  for (const std::string& obstacle : obstacles) std::cout << "  " << obstacle << '\n';
}

absl::Status Doctor(const Globals& /*globals*/, const DoctorArgs& args) {
  const Diagnosis found;
  if (args.json) {
    PrintJson(DiagnosisAsJson(found));
  } else {
    PrintDiagnosis(found);
  }
  return Annotate(found.libtorch.status(), "nothing can train, since LibTorch does not work");
}

}  // namespace

void AddDoctorCommand(Cli& cli) {
  auto [doctor, args] =
      cli.Add("doctor", "Say what Agon will run on here, and why not something faster", Doctor,
              /*loads_plugins=*/false);
  doctor.Flag("--json", args.json, kJsonHelp);
}

}  // namespace agon

#include "base/host.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/runtime.h"
#include "base/sha256.h"
#include "openssl/crypto.h"

namespace agon {
namespace {

std::string ReadOrEmpty(const Path& path) { return ReadFile(path).value_or(""); }

// Cores allowed by the text "QUOTA PERIOD". "max" and -1 both mean no limit.
double QuotaCores(const std::string& text) {
  double quota = 0;
  double period = 0;
  std::istringstream(text) >> quota >> period;
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

struct Cgroup {
  Path folder;
  bool unified = false;  // Version 2.
};

// This process's cgroups that have `controller`, and their ancestors.
std::vector<Cgroup> CgroupsOf(const Path& root, const std::string& controller) {
  const Path mount = root / "sys/fs/cgroup";
  std::vector<Cgroup> groups;
  const std::string memberships = ReadOrEmpty(root / "proc/self/cgroup");
  for (const std::string_view line : absl::StrSplit(memberships, '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const bool unified = fields[1].empty();
    if (!unified && !absl::StrContains("," + fields[1] + ",", "," + controller + ",")) continue;
    for (Path group = Path(fields[2]).relative_path();; group = group.parent_path()) {
      groups.push_back({(unified ? mount : mount / controller) / group, unified});
      if (group.empty()) break;
    }
  }
  return groups;
}

double CgroupCores(const Path& root) {
  double cores = HUGE_VAL;
  for (const auto& [folder, unified] : CgroupsOf(root, "cpu")) {
    cores = std::min(cores, QuotaCores(unified ? ReadOrEmpty(folder / "cpu.max")
                                               : ReadOrEmpty(folder / "cpu.cfs_quota_us") + " " +
                                                     ReadOrEmpty(folder / "cpu.cfs_period_us")));
  }
  return cores;
}

// `info` is the text of /proc/cpuinfo.
std::string CpuField(std::string_view info, std::string_view key) {
  for (const std::string_view line : absl::StrSplit(info, '\n')) {
    const std::pair<std::string_view, std::string_view> entry = absl::StrSplit(line, ':');
    if (absl::StripAsciiWhitespace(entry.first) == key) {
      return std::string(absl::StripAsciiWhitespace(entry.second));
    }
  }
  return "unknown";
}

}  // namespace

int UsableCores(const Path& root) {
  cpu_set_t mask;
  const double allowed = sched_getaffinity(0, sizeof mask, &mask) == 0
                             ? CPU_COUNT(&mask)
                             : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::max(1, static_cast<int>(std::min(allowed, std::ceil(CgroupCores(root)))));
}

int64_t UsableMemory(const Path& root) {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto& [folder, unified] : CgroupsOf(root, "memory")) {
    const Path file = folder / (unified ? "memory.max" : "memory.limit_in_bytes");
    if (uint64_t limit = 0; absl::SimpleAtoi(ReadOrEmpty(file), &limit)) {
      bytes = std::min(bytes, limit);
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min(bytes, limit.rlim_cur);
  }
  return static_cast<int64_t>(bytes);
}

double ThreadCpuSeconds() { return Runtime::Current().CpuSeconds(CLOCK_THREAD_CPUTIME_ID); }
double ProcessCpuSeconds() { return Runtime::Current().CpuSeconds(CLOCK_PROCESS_CPUTIME_ID); }

int64_t ResidentBytes() {
  int64_t size = 0;
  int64_t resident = 0;
  std::istringstream(ReadOrEmpty("/proc/self/statm")) >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

void RaiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void KeepOpenSslUntilExit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string CpuType() {
  const std::string info = ReadOrEmpty("/proc/cpuinfo");
  return absl::StrCat(CpuField(info, "model name"), " (family ", CpuField(info, "cpu family"),
                      ", model ", CpuField(info, "model"), ")");
}

std::vector<std::string> VectorInstructions() {
  const std::string flags = " " + CpuField(ReadOrEmpty("/proc/cpuinfo"), "flags") + " ";
  std::vector<std::string> found;
  for (const char* name : {"sse4_2", "avx", "avx2", "fma", "avx_vnni", "avx512f", "avx512bw",
                           "avx512_vnni", "avx512_bf16", "amx_int8", "amx_bf16"}) {
    if (absl::StrContains(flags, absl::StrCat(" ", name, " "))) found.emplace_back(name);
  }
  return found;
}

std::string_view Version() { return AGON_VERSION; }

std::string BuildId() {
  static const std::string kId =
      absl::StrCat(Version(), "+", Sha256::Of(ReadOrEmpty("/proc/self/exe")).substr(0, 8));
  return kId;
}

}  // namespace agon

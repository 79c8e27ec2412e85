#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/command_line.h"
#include "base/host.h"
#include "spdlog/spdlog.h"
#include "tests/simulation/schedule.h"

namespace {

// What to say if the process dies in the schedule that it is running.
std::string last_words;  // NOLINT(runtime/string)

void SayLastWords(int signal) {
  std::ignore = write(STDOUT_FILENO, last_words.data(), last_words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::string Failure(uint64_t seed, std::string_view cause) {
  return absl::StrFormat(
      "seed %d failed: %s\n  to replay it: tools/simulate --seeds %d:%d --verbose\n", seed, cause,
      seed, seed);
}

// Only one of the threads runs at a time, and they hand over much faster on one core.
void KeepToOneCore(int number) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  for (int core = 0, left = number % CPU_COUNT(&allowed); core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed) && left-- != 0) CPU_CLR(core, &allowed);
  }
  sched_setaffinity(0, sizeof(allowed), &allowed);
}

}  // namespace

int main(int argc, char** argv) {
  agon::CommandLine command_line("agon-simulate",
                                 "Runs seeded schedules of faults. See tools/simulate.");
  std::string seeds = "1:100";
  int share = 0;
  int shares = 1;
  bool verbose = false;
  bool until_failure = false;
  agon::Command root = command_line.root();
  root.Text("--seeds", seeds, "FIRST:LAST");
  root.Number("--shares", shares, 1, 1024, "Processes that divide the seeds between them");
  root.Number("--share", share, 0, 1023, "Which of those this is");
  root.Flag("--verbose", verbose, "Log the faults, and all that the daemons do");
  root.Flag("--until-failure", until_failure, "End at the first schedule that fails");
  if (const std::optional<int> exit_status = command_line.Parse(argc, argv)) return *exit_status;
  const std::pair<std::string, std::string> ends = absl::StrSplit(seeds, absl::MaxSplits(':', 1));
  uint32_t first = 0;
  uint32_t last = 0;
  if (!absl::SimpleAtoi(ends.first, &first) || !absl::SimpleAtoi(ends.second, &last) ||
      first > last) {
    std::cerr << "--seeds takes FIRST:LAST, as in 1:100\n";
    return 2;
  }

  agon::RaiseOpenFileLimit();
  if (shares > 1) KeepToOneCore(share);
  spdlog::set_level(spdlog::level::off);
  auto simulator = agon::simulation::Simulator::Prepare();
  if (!simulator.ok()) {
    std::cout << simulator.status().message() << '\n';
    return 1;
  }
  spdlog::set_pattern("%v");
  if (verbose) spdlog::set_level(spdlog::level::info);
  for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SayLastWords);

  int64_t passed = 0;
  int64_t failed = 0;
  for (uint64_t seed = first; seed <= last && (!until_failure || failed == 0); ++seed) {
    // By their hash, so that each share gets every method.
    if (std::cmp_not_equal(agon::Mix(seed) % shares, share)) continue;
    last_words = Failure(seed, "the process crashed");
    const absl::Status status =
        agon::CatchExceptions([&] { return simulator->Run(seed).status(); });
    ++(status.ok() ? passed : failed);
    if (!status.ok()) std::cout << Failure(seed, status.message()) << std::flush;
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}

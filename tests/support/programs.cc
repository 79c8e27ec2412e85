#include "tests/support/programs.h"

#include <fcntl.h>

#include "absl/time/clock.h"
#include "base/stop.h"

namespace agon {
namespace {

constexpr absl::Duration kHang = absl::Minutes(5 * AGON_PATIENCE);

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  for (const absl::Time deadline = SteadyNow() + kHang / 2; SteadyNow() < deadline;) {
    if (condition()) return true;
    absl::SleepFor(absl::Milliseconds(10));
  }
  return false;
}

Program::Program(Words command, const std::string& input) {
  command[0] = Path(AGON_PROGRAM_DIR) / command[0];
  ABSL_CHECK_OK(ReplaceFile(files_ / "in", input));
  const File in = File::Open(files_ / "in", O_RDONLY).value();
  const File out = File::Open(files_ / "out", O_WRONLY | O_CREAT).value();
  const File err = File::Open(files_ / "err", O_WRONLY | O_CREAT).value();
  process_ = ChildProcess::Start(std::move(command), {in.fd(), out.fd(), err.fd()}).value();
}

Ended Program::Wait() {
  const int status = process_->Wait(kHang).value_or(-1);
  return {status, out(), err()};
}

std::string Program::Address(std::string_view mark) const {
  std::string address;
  Eventually([&] {
    const std::string log = err();
    const size_t start = log.find(mark);
    const size_t end = log.find_first_of("\"\n", start);
    if (end != std::string::npos) address = log.substr(start, end - start).substr(mark.size());
    return !address.empty() || process_->Wait(absl::ZeroDuration());
  });
  ABSL_CHECK(!address.empty()) << err();
  return address;
}

double Program::MemoryMb() const {
  constexpr std::string_view kField = "RssAnon:";
  const std::string status = ReadFile(absl::StrCat("/proc/", process_->pid(), "/status")).value();
  return std::stod(status.substr(status.find(kField) + kField.size())) / 1024;
}

}  // namespace agon

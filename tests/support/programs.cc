#include "tests/support/programs.h"

#include <fcntl.h>

#include "absl/time/clock.h"
#include "base/stop.h"

namespace agon {
namespace {

constexpr absl::Duration kHang = absl::Minutes(5);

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

std::string Program::Address() const {
  constexpr std::string_view kMark = "listening on ";
  std::string address;
  Eventually([&] {
    const std::string log = err();
    const size_t mark = log.find(kMark);
    const size_t end = log.find('\n', mark);
    if (end != std::string::npos) address = log.substr(mark, end - mark).substr(kMark.size());
    return !address.empty();
  });
  ABSL_CHECK(!address.empty()) << err();
  return address;
}

}  // namespace agon

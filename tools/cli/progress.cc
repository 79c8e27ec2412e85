#include "tools/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace agon {
namespace {

constexpr int kBarWidth = 24;

}  // namespace

bool ProgressBar::Show(double share, std::string_view text) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return false;
  const int filled = share > 0 ? static_cast<int>(kBarWidth * std::min(share, 1.0)) : 0;
  const std::string line =
      absl::StrCat("[", std::string(filled, '#'), std::string(kBarWidth - filled, '.'), "] ", text);
  // The cursor goes back to the start, so that any other message overwrites the bar.
  std::cerr << line.substr(0, window.ws_col > 0 ? window.ws_col - 1 : 79) << "\x1b[K\r";
  shown_ = true;
  return true;
}

void ProgressBar::Erase() {
  if (std::exchange(shown_, false)) std::cerr << "\r\x1b[K";
}

void TerminalWatcher::ShowProgress(double share, const std::string& line, bool advanced) {
  if (!bar_.Show(share, line) && advanced) std::cerr << line << '\n';
}

void TerminalWatcher::ShowNote(const std::string& note) {
  bar_.Erase();
  std::cerr << note << '\n';
}

}  // namespace agon

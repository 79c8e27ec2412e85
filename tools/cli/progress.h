#pragma once

#include <string>

#include "base/stop.h"
#include "client/following.h"

namespace agon {

// A line on standard error that is drawn again and again, and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  // `share` runs from 0 to 1. Without a terminal, it draws nothing and returns false.
  bool Show(double share, std::string_view text);
  void Erase();

 private:
  bool shown_ = false;
};

// Reports on standard error: a bar on a terminal, plain lines elsewhere. A stop signal interrupts
// it.
class TerminalWatcher final : public RunWatcher {
 public:
  void CatchInterruptions() override { CatchStopSignals(); }
  bool Interrupted() override { return StopSignalReceived(); }
  void ShowProgress(double share, const std::string& line, bool advanced) override;
  void ShowNote(const std::string& note) override;
  void EndProgress() override { bar_.Erase(); }

 private:
  ProgressBar bar_;
};

}  // namespace agon

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/child_process.h"
#include "tests/support/temp_dir.h"

namespace agon {

using Words = std::vector<std::string>;

// Polls `condition` until it holds. The limit is far beyond any healthy wait.
bool Eventually(const std::function<bool()>& condition);

struct Ended {
  int status = 0;
  std::string out;
  std::string err;
};

// A program of this build or, given an absolute path, any other. Its output goes to files.
class Program {
 public:
  explicit Program(Words command, const std::string& input = "");

  ChildProcess& process() { return *process_; }
  bool running() { return !process_->Wait(absl::ZeroDuration()); }
  std::string out() const { return ReadFile(files_ / "out").value_or(""); }
  std::string err() const { return ReadFile(files_ / "err").value_or(""); }

  // A status of -1 means that it hung.
  Ended Wait();

  // Waits until a daemon has logged where it listens, after `mark`.
  std::string Address(std::string_view mark = "listening on ") const;
  // Resident memory that no file backs.
  double MemoryMb() const;

 private:
  TempDir files_;
  std::unique_ptr<ChildProcess> process_;
};

inline Ended RunProgram(Words command, const std::string& input = "") {
  return Program(std::move(command), input).Wait();
}

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A path in the source tree.
inline Path SourcePath(const Path& relative) { return Path(AGON_SOURCE_DIR) / relative; }

// The folder of a plug-in that tests/CMakeLists.txt builds.
inline Path PluginFolder(const std::string& name) {
  return Path(AGON_PROGRAM_DIR).parent_path() / "plugins" / name;
}

}  // namespace agon

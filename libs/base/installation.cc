#include "base/installation.h"

namespace agon {
namespace {

Path& GivenPrefix() {
  static auto* const kPrefix = new Path;
  return *kPrefix;
}

}  // namespace

Path InstallPrefix() {
  if (!GivenPrefix().empty()) return GivenPrefix();
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void SetInstallPrefix(const Path& prefix) { GivenPrefix() = prefix; }

}  // namespace agon

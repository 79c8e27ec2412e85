#include "plugins/flags.h"

#include <cstdlib>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "plugins/loader.h"

namespace agon {
namespace {

constexpr const char* kFoldersVariable = "AGON_PLUGIN_DIR";
constexpr const char* kSecondsVariable = "AGON_PLUGIN_SECONDS";
constexpr const char* kPythonVariable = "AGON_PYTHON";

std::vector<std::string> SplitFolders(const std::string& list) {
  if (Exists(list)) return {list};  // A folder's own name may hold a colon.
  return absl::StrSplit(list, ':', absl::SkipEmpty());
}

}  // namespace

void PluginFlags::AddTo(Command command) {
  command.Repeated("--plugin-dir", folder_lists_,
                   "A folder of plug-ins, which add games; may be repeated, or list several with :",
                   kFoldersVariable);
  command.Number("--plugin-seconds", host_.seconds, 1, 86400,
                 "A call to a plug-in that takes longer has hung", kSecondsVariable);
  command.Text("--python", host_.python, "The Python that runs plug-ins written in it",
               kPythonVariable);
}

std::vector<std::string> PluginFlags::Folders() const {
  std::vector<std::string> folders;
  std::set<Path> seen;
  for (const std::string& list : folder_lists_) {
    for (const std::string& folder : SplitFolders(list)) {
      std::error_code error;
      const Path real = std::filesystem::canonical(folder, error);
      if (error || seen.insert(real).second) folders.push_back(folder);
    }
  }
  return folders;
}

absl::StatusOr<std::jthread> PluginFlags::Load(HangAction on_hang) const {
  const std::vector<std::string> folders = Folders();
  if (folders.empty()) return std::jthread();

  std::jthread watchdog = StartWatchdog(host_.seconds, std::move(on_hang));
  for (const std::string& folder : folders) AGON_RETURN_IF_ERROR(LoadPlugins(folder, host_));
  return watchdog;
}

void PluginFlags::Export() const {
  setenv(kFoldersVariable, absl::StrJoin(Folders(), ":").c_str(), /*replace=*/1);
  setenv(kSecondsVariable, std::to_string(host_.seconds).c_str(), /*replace=*/1);
  setenv(kPythonVariable, host_.python.c_str(), /*replace=*/1);
}

std::string PluginFlags::ExportedFolders() {
  const char* folders = secure_getenv(kFoldersVariable);
  return folders == nullptr ? "" : folders;
}

}  // namespace agon

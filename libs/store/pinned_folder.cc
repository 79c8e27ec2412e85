#include "store/pinned_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace agon {

absl::StatusOr<PinnedFolder> PinnedFolder::Pin(const Path& name) {
  AGON_ASSIGN_OR_RETURN(File descriptor, File::Open(name, O_RDONLY | O_DIRECTORY));
  return PinnedFolder(std::move(descriptor), name);
}

PinnedFolder::PinnedFolder(File descriptor, Path name)
    : descriptor_(std::move(descriptor)),
      name_(std::move(name)),
      path_(absl::StrCat("/proc/self/fd/", descriptor_.fd())) {}

// Closing the descriptor would let its number be given to another folder.
void PinnedFolder::CutOff() const {
  if (const absl::StatusOr<File> nowhere = File::Open("/dev/null", O_RDONLY); nowhere.ok()) {
    dup3(nowhere->fd(), descriptor_.fd(), O_CLOEXEC);
  }
}

std::string PinnedFolder::Reveal(std::string_view text) const {
  return absl::StrReplaceAll(text, {{path_.native(), name_.native()}});
}

}  // namespace agon

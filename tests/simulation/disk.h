#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "agon/rng.h"
#include "base/files.h"

namespace agon::simulation {

enum class Crash : uint8_t { kKill, kPowerCut };

// A real folder that stands in for a disk's cache. It is told of every write and sync, and keeps
// what a power cut would spare: of a file its content at its last sync, and of a folder its entries
// at its own.
class Disk {
 public:
  Disk(Path folder, uint64_t seed);

  const Path& folder() const { return folder_; }

  // These two count as operations. The first gives 0, or an error's number.
  int BeforeWrite();
  void Sync(int fd);

  // Each happens just before the operation that is this many from now.
  void CrashAfter(int operations, Crash crash);
  void FillAfter(int operations);
  // Calls off what has not happened yet, and makes room.
  void Heal();
  bool full() const { return full_; }

  // The process may go on writing, but nothing that it does from now on is kept.
  void CrashNow(Crash crash);
  bool crashed() const { return remains_ != nullptr; }
  // Once the process is gone: leaves in the folder what the crash spared.
  void Recover();

 private:
  struct Inode;
  using Entries = std::map<std::string, std::shared_ptr<Inode>>;
  using Copies = std::map<const Inode*, std::shared_ptr<Inode>>;

  // A file or folder. It is held open, so that it outlasts its names.
  struct Inode {
    // Null in what a crash has left.
    std::unique_ptr<File> file;
    bool is_folder = false;
    std::string synced_content;
    Entries synced_entries;
    // In what a crash has left: those that the cache still held.
    std::string content;
    Entries entries;
  };

  void CountOperation();
  std::shared_ptr<Inode> InodeAt(const Path& path);
  Entries EntriesOf(const Inode& folder);
  std::shared_ptr<Inode> Remains(const Inode& inode, Crash crash, Copies& copies);
  std::string AfterPowerCut(const std::string& synced, const std::string& cached);
  void Restore(const std::shared_ptr<Inode>& inode, const Path& path,
               std::map<const Inode*, Path>& linked);
  // Makes it stand for the file that is now at `path`.
  void Adopt(const std::shared_ptr<Inode>& inode, const Path& path);

  const Path folder_;
  Rng rng_;
  std::map<ino_t, std::shared_ptr<Inode>> inodes_;
  int64_t operations_ = 0;
  std::optional<std::pair<int64_t, Crash>> coming_crash_;
  std::optional<int64_t> filling_at_;
  bool full_ = false;
  // The folder's, between a crash and the recovery.
  std::shared_ptr<Inode> remains_;
};

}  // namespace agon::simulation

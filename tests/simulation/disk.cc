#include "tests/simulation/disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "absl/log/absl_check.h"

namespace agon::simulation {
namespace {

Path PathOfDescriptor(int fd) { return absl::StrCat("/proc/self/fd/", fd); }

std::unique_ptr<File> HoldOpen(const Path& path) {
  return std::make_unique<File>(File::Open(path, O_RDONLY).value());
}

std::string ContentOf(const File& file) {
  std::string content(lseek(file.fd(), 0, SEEK_END), '\0');
  ABSL_CHECK_EQ(pread(file.fd(), content.data(), content.size(), 0), std::ssize(content));
  return content;
}

}  // namespace

Disk::Disk(Path folder, uint64_t seed) : folder_(std::move(folder)), rng_(seed) {
  ABSL_CHECK_OK(CreateDirectories(folder_));
}

int Disk::BeforeWrite() {
  CountOperation();
  return full_ ? ENOSPC : 0;
}

void Disk::Sync(int fd) {
  CountOperation();
  if (crashed()) return;
  Inode& inode = *InodeAt(PathOfDescriptor(fd));
  if (inode.is_folder) {
    inode.synced_entries = EntriesOf(inode);
  } else {
    inode.synced_content = ContentOf(*inode.file);
  }
}

void Disk::CrashAfter(int operations, Crash crash) {
  coming_crash_ = {operations_ + operations, crash};
}

void Disk::FillAfter(int operations) { filling_at_ = operations_ + operations; }

void Disk::Heal() {
  coming_crash_.reset();
  filling_at_.reset();
  full_ = false;
}

void Disk::CrashNow(Crash crash) {
  if (crashed()) return;
  Copies copies;
  remains_ = Remains(*InodeAt(folder_), crash, copies);
}

void Disk::Recover() {
  ABSL_CHECK_OK(RemoveAll(folder_));
  inodes_.clear();
  std::map<const Inode*, Path> linked;
  Restore(std::exchange(remains_, nullptr), folder_, linked);
}

void Disk::CountOperation() {
  if (crashed()) return;
  if (filling_at_ == operations_) full_ = true;
  if (coming_crash_ && coming_crash_->first == operations_) CrashNow(coming_crash_->second);
  ++operations_;
}

std::shared_ptr<Disk::Inode> Disk::InodeAt(const Path& path) {
  struct stat info{};
  ABSL_CHECK_EQ(stat(path.c_str(), &info), 0) << path;
  std::shared_ptr<Inode>& inode = inodes_[info.st_ino];
  if (inode == nullptr) {
    inode = std::make_shared<Inode>(Inode{HoldOpen(path), S_ISDIR(info.st_mode)});
  }
  return inode;
}

Disk::Entries Disk::EntriesOf(const Inode& folder) {
  Entries entries;
  for (const auto& entry :
       std::filesystem::directory_iterator(PathOfDescriptor(folder.file->fd()))) {
    entries[entry.path().filename()] = InodeAt(entry.path());
  }
  return entries;
}

// A kill leaves the cache as it is, and what was not synced is still at risk. A power cut leaves
// each folder as it was synced or as it was cached, whatever it leaves of the others.
std::shared_ptr<Disk::Inode> Disk::Remains(const Inode& inode, Crash crash, Copies& copies) {
  if (const auto found = copies.find(&inode); found != copies.end()) return found->second;
  const auto copy = copies[&inode] = std::make_shared<Inode>(Inode{.is_folder = inode.is_folder});
  const auto remains_of = [&](Entries entries) {
    for (auto& [name, entry] : entries) entry = Remains(*entry, crash, copies);
    return entries;
  };
  // One that a kill has left without a name is no longer open.
  const Entries entries = inode.is_folder && inode.file ? EntriesOf(inode) : inode.entries;
  const std::string content =
      !inode.is_folder && inode.file ? ContentOf(*inode.file) : inode.content;
  if (crash == Crash::kKill) {
    copy->content = content;
    copy->synced_content = inode.synced_content;
    copy->entries = remains_of(entries);
    copy->synced_entries = remains_of(inode.synced_entries);
  } else if (inode.is_folder) {
    copy->entries = copy->synced_entries =
        remains_of(rng_.Below(2) == 0 ? inode.synced_entries : entries);
  } else {
    copy->content = copy->synced_content = AfterPowerCut(inode.synced_content, content);
  }
  return copy;
}

// Of what has been appended since the sync, it leaves nothing, all, or a first part.
std::string Disk::AfterPowerCut(const std::string& synced, const std::string& cached) {
  const uint64_t outcome = rng_.Below(4);
  const double share = rng_.Uniform();
  if (outcome == 0) return cached;
  if (outcome > 1 || !cached.starts_with(synced)) return synced;
  const auto appended = static_cast<double>(cached.size() - synced.size());
  return cached.substr(0, synced.size() + static_cast<size_t>(share * appended));
}

void Disk::Restore(const std::shared_ptr<Inode>& inode, const Path& path,
                   std::map<const Inode*, Path>& linked) {
  if (inode->is_folder) {
    // One that was being moved may be left under both names.
    const auto folder = inode->file
                            ? std::make_shared<Inode>(Inode{
                                  nullptr, true, "", inode->synced_entries, "", inode->entries})
                            : inode;
    ABSL_CHECK_OK(CreateDirectories(path));
    for (const auto& [name, entry] : folder->entries) Restore(entry, path / name, linked);
    Adopt(folder, path);
  } else if (const auto [first, fresh] = linked.emplace(inode.get(), path); fresh) {
    std::ofstream(path, std::ios::binary) << std::exchange(inode->content, "");
    Adopt(inode, path);
  } else {
    std::filesystem::create_hard_link(first->second, path);
  }
}

void Disk::Adopt(const std::shared_ptr<Inode>& inode, const Path& path) {
  struct stat info{};
  ABSL_CHECK_EQ(stat(path.c_str(), &info), 0);
  inode->file = HoldOpen(path);
  inodes_[info.st_ino] = inode;
}

}  // namespace agon::simulation

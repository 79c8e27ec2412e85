#include "tests/simulation/rocksdb_env.h"

#include <fcntl.h>

namespace agon::simulation {
namespace {

class WatchedFile final : public rocksdb::WritableFileWrapper {
 public:
  WatchedFile(std::unique_ptr<rocksdb::WritableFile> real, const Path& path, Disk& disk)
      : WritableFileWrapper(real.get()),
        real_(std::move(real)),
        own_(File::Open(path, O_RDONLY).value()),
        disk_(disk) {}

  rocksdb::Status Append(const rocksdb::Slice& data) override {
    if (disk_.BeforeWrite() == 0) return real_->Append(data);
    // The disk may have room for a part.
    real_->Append({data.data(), data.size() / 2}).PermitUncheckedError();
    return rocksdb::Status::NoSpace("No space left on device");
  }

  rocksdb::Status Append(const rocksdb::Slice& data,
                         const rocksdb::DataVerificationInfo& /*checksum*/) override {
    return Append(data);
  }

  rocksdb::Status Sync() override {
    disk_.Sync(own_.fd());
    return rocksdb::Status::OK();
  }

  rocksdb::Status Fsync() override { return Sync(); }

 private:
  std::unique_ptr<rocksdb::WritableFile> real_;
  File own_;
  Disk& disk_;
};

class WatchedFolder final : public rocksdb::Directory {
 public:
  WatchedFolder(File folder, Disk& disk) : folder_(std::move(folder)), disk_(disk) {}

  rocksdb::Status Fsync() override {
    disk_.Sync(folder_.fd());
    return rocksdb::Status::OK();
  }

  rocksdb::Status Close() override { return rocksdb::Status::OK(); }

 private:
  File folder_;
  Disk& disk_;
};

}  // namespace

void RocksDbEnv::RunHeldJobs() {
  for (size_t left = held_.size(); left > 0; --left) {
    const Job job = held_.front();
    held_.pop_front();
    job.run(job.argument);
  }
}

rocksdb::Status RocksDbEnv::NewWritableFile(const std::string& name,
                                            std::unique_ptr<rocksdb::WritableFile>* file,
                                            const rocksdb::EnvOptions& options) {
  rocksdb::Status status = target()->NewWritableFile(name, file, options);
  if (status.ok()) *file = std::make_unique<WatchedFile>(std::move(*file), name, disk_);
  return status;
}

rocksdb::Status RocksDbEnv::NewDirectory(const std::string& name,
                                         std::unique_ptr<rocksdb::Directory>* folder) {
  absl::StatusOr<File> opened = File::Open(name, O_RDONLY | O_DIRECTORY);
  if (!opened.ok()) return rocksdb::Status::PathNotFound(name);
  *folder = std::make_unique<WatchedFolder>(*std::move(opened), disk_);
  return rocksdb::Status::OK();
}

void RocksDbEnv::Schedule(void (*run)(void*), void* argument, Priority priority, void* tag,
                          void (*cancel)(void*)) {
  if (closing_ && priority == HIGH) {
    target()->Schedule(run, argument, priority, tag, cancel);
  } else {
    held_.push_back({run, argument, priority, tag, cancel});
  }
}

int RocksDbEnv::UnSchedule(void* tag, Priority priority) {
  const size_t cancelled = std::erase_if(held_, [&](const Job& job) {
    const bool named = job.tag == tag && job.priority == priority;
    if (named && job.cancel != nullptr) job.cancel(job.argument);
    return named;
  });
  return static_cast<int>(cancelled) + target()->UnSchedule(tag, priority);
}

}  // namespace agon::simulation

#pragma once

#include <deque>

#include "rocksdb/env.h"
#include "tests/simulation/disk.h"

namespace agon::simulation {

// RocksDB's way to a simulated disk. It also holds back flushes and compactions, so that they run
// at times that the seed decides.
class RocksDbEnv final : public rocksdb::EnvWrapper {
 public:
  explicit RocksDbEnv(Disk& disk) : EnvWrapper(rocksdb::Env::Default()), disk_(disk) {}

  // On the calling thread. Those that they add are held in their turn, since on a full disk a
  // compaction is tried without end.
  void RunHeldJobs();
  // While a database closes, its caller waits for a flush, which must then have a thread of its
  // own.
  void set_closing(bool closing) { closing_ = closing; }

  rocksdb::Status NewWritableFile(const std::string& name,
                                  std::unique_ptr<rocksdb::WritableFile>* file,
                                  const rocksdb::EnvOptions& options) override;
  rocksdb::Status NewDirectory(const std::string& name,
                               std::unique_ptr<rocksdb::Directory>* folder) override;
  // Without it, RocksDB starts no thread to watch a full disk.
  rocksdb::Status GetFreeSpace(const std::string& /*path*/, uint64_t* /*bytes*/) override {
    return rocksdb::Status::NotSupported();
  }
  void SleepForMicroseconds(int /*microseconds*/) override {}
  void Schedule(void (*run)(void*), void* argument, Priority priority, void* tag,
                void (*cancel)(void*)) override;
  int UnSchedule(void* tag, Priority priority) override;

 private:
  struct Job {
    void (*run)(void*);
    void* argument;
    Priority priority;
    void* tag;
    void (*cancel)(void*);
  };

  Disk& disk_;
  bool closing_ = false;
  std::deque<Job> held_;
};

}  // namespace agon::simulation

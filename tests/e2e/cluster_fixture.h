#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/reserved_port.h"
#include "tests/e2e/cli_fixture.h"

namespace agon {

// The command lines of a cluster on loopback.
class Cluster {
 public:
  // Every daemon gets `flags`.
  explicit Cluster(Path data_dir, Words flags = {})
      : data_dir_(std::move(data_dir)), flags_(std::move(flags)) {}

  const std::string& store() const { return store_; }
  const std::string& coordinator() const { return coordinator_; }

  Words Store() const {
    return Words{"agon-replay-store", "--listen", store_, "--data-dir", data_dir_} + flags_;
  }
  Words Coordinator() const {
    return Words{"agon-coordinator", "--listen", coordinator_, "--store", store_} + flags_;
  }
  Words Agent(const std::string& program) const {
    return Words{program, "--coordinator", coordinator_, "--store", store_} + flags_;
  }
  Words Remote(const Words& words) const {
    return Words{"agon", "--coordinator", coordinator_} + words;
  }
  Ended Agon(const Words& words) const { return RunProgram(Remote(words)); }

  // The store, the coordinator, a learner and a worker, in that order, and all listening.
  std::vector<std::unique_ptr<Program>> Start() const {
    std::vector<std::unique_ptr<Program>> daemons;
    for (const Words& command :
         {Store(), Coordinator(), Agent("agon-learner"), Agent("agon-self-play-worker")}) {
      daemons.emplace_back(std::make_unique<Program>(command))->Address();
    }
    return daemons;
  }

 private:
  Path data_dir_;
  Words flags_;
  ReservedPort store_port_ = ReservedPort::Reserve().value();
  ReservedPort coordinator_port_ = ReservedPort::Reserve().value();
  std::string store_ = store_port_.address();
  std::string coordinator_ = coordinator_port_.address();
};

}  // namespace agon

#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/child_process.h"
#include "base/files.h"
#include "play/gtp/protocol.h"

namespace agon::gtp {

// Another program that speaks the protocol. It is killed, with all that it has started, when this
// object is destroyed or this process dies. The thread that started it must last until then.
class EngineProcess {
 public:
  // The shell runs `command`. The program has hung if an answer takes longer than `patience`.
  static absl::StatusOr<std::unique_ptr<EngineProcess>> Start(const std::string& command,
                                                              absl::Duration patience,
                                                              std::stop_token stop);

  EngineProcess(File socket, File errors, File lifeline, std::unique_ptr<ChildProcess> child,
                absl::Duration patience, std::stop_token stop);
  ~EngineProcess();

  // Fails if the program refuses, ends, hangs or answers with something else than the protocol.
  Answer Ask(const std::string& command);

 private:
  // Up to the empty line that ends an answer.
  Answer ReadAnswer();
  absl::Status Ended();

  File socket_;
  File errors_;
  File lifeline_;
  std::unique_ptr<ChildProcess> child_;
  absl::Duration patience_;
  std::stop_token stop_;
  std::string unread_;
};

}  // namespace agon::gtp

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace agon {

// Serves one page on loopback. The page itself is public, but its script's calls need a secret that
// is only in the address's fragment, which a browser sends nowhere. So neither the machine's other
// users nor other sites can make them.
class PrivatePage {
 public:
  // Gives JSON for POST /COMMAND, whose body is the argument. It gets one call at a time.
  using Answerer =
      std::function<std::string(const std::string& command, const std::string& argument)>;

  // Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<PrivatePage>> Serve(const char* page, int port,
                                                            Answerer answer);

  PrivatePage(const char* page, Answerer answer);
  ~PrivatePage();

  const std::string& address() const { return address_; }

 private:
  const std::string secret_;
  const Answerer answer_;
  std::mutex answering_;
  std::unique_ptr<httplib::Server> server_;
  std::string address_;
  std::jthread thread_;
};

}  // namespace agon

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "rpc/credentials.h"

namespace httplib {
class Server;
}

namespace agon {

// Answers GET /metrics until it is destroyed. It uses TLS if there is a certificate, and asks for
// no token.
class MetricsServer {
 public:
  // `address` is HOST:PORT. Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const std::string& address,
                                                              const Credentials& credentials,
                                                              std::function<std::string()> render);

  MetricsServer(std::unique_ptr<httplib::Server> server, std::string address);
  ~MetricsServer();

  const std::string& address() const { return address_; }

 private:
  const std::unique_ptr<httplib::Server> server_;
  const std::string address_;
  std::jthread thread_;
};

}  // namespace agon

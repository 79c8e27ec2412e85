#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "grpcpp/grpcpp.h"
#include "rpc/credentials.h"
#include "rpc/loopback_listener.h"

namespace agon {

// Splits HOST:PORT, and refuses a host beyond loopback unless there is a token.
absl::StatusOr<std::pair<std::string, int>> ParseListenAddress(const std::string& address,
                                                               const Credentials& credentials);

struct ServerOptions {
  Credentials credentials;
  // If set, it is told of each call that ends, on any thread. `method` is one of Agon's, without
  // its service, or else "other".
  std::function<void(std::string_view method, absl::StatusCode code, double seconds)> on_call;
};

// Serves the given services, gRPC health checks and reflection, until it is destroyed. Without a
// token, it serves only this process's user and root.
class Server {
 public:
  // `address` is HOST:PORT. Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const std::vector<grpc::Service*>& services,
                                                       const ServerOptions& options = {});

  Server(std::unique_ptr<grpc::Server> server, std::unique_ptr<LoopbackListener> listener,
         std::string address)
      : server_(std::move(server)), listener_(std::move(listener)), address_(std::move(address)) {}
  // Gives calls in progress a moment to finish, and then cancels them.
  ~Server();

  // With the port that was picked.
  const std::string& address() const { return address_; }

 private:
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<LoopbackListener> listener_;  // Null if gRPC does the listening.
  std::string address_;
};

grpc::Status ToGrpc(const absl::Status& status);

// Runs a unary handler that returns StatusOr<Response>. An exception becomes an error.
template <typename Response, typename Handler>
grpc::Status Respond(Response* response, const Handler& handler) {
  absl::StatusOr<Response> result = CatchExceptions(handler);
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

}  // namespace agon

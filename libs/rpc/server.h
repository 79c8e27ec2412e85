#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "grpcpp/grpcpp.h"

namespace agon {

// Serves the given services, gRPC health checks and reflection, until it is destroyed.
class Server {
 public:
  // `address` is HOST:PORT. Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const std::vector<grpc::Service*>& services);

  Server(std::unique_ptr<grpc::Server> server, std::string address)
      : server_(std::move(server)), address_(std::move(address)) {}

  // Gives calls in progress a moment to finish, and then cancels them.
  ~Server();

  // With the port that was picked.
  const std::string& address() const { return address_; }

 private:
  std::unique_ptr<grpc::Server> server_;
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

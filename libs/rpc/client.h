#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "grpcpp/grpcpp.h"
#include "rpc/credentials.h"

namespace agon {

inline constexpr absl::Duration kCallTimeout = absl::Seconds(30);

// A daemon that this process dials. Copies share one connection, which is made on first use and
// remade, with a fresh name lookup, whenever it breaks.
class Peer {
 public:
  // `name` is for errors: "the coordinator".
  Peer(const std::string& name, const std::string& address, const Credentials& credentials = {});

  // Ask for it before each call.
  std::shared_ptr<grpc::Channel> channel() const;

  // Adds the token, the protocol's version and this process's name.
  void AddHeaders(grpc::ClientContext& context) const;

  // Transient errors and refusals are prefixed with the peer's name and address.
  absl::Status ToStatus(const grpc::Status& status) const;

 private:
  class Link;

  std::string description_;
  std::string token_;
  bool dials_tls_;
  std::shared_ptr<Link> link_;
};

// The context of one call: it has a deadline, and is cancelled when a stop is requested.
class CallContext {
 public:
  CallContext(const Peer& peer, absl::Duration timeout, const std::stop_token& stop);

  grpc::ClientContext* get() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> cancel_;
};

// A unary call without a stub. `path` is "/package.Service/Method", and messages are serialised.
absl::StatusOr<std::string> CallRaw(const Peer& peer, const std::string& path,
                                    const std::string& request,
                                    absl::Duration timeout = kCallTimeout);

// A gRPC health check.
absl::Status CheckHealth(const Peer& peer, absl::Duration timeout);

// Makes unary calls to one service of a peer.
template <typename Service>
class Client {
 public:
  using Stub = Service::Stub;

  explicit Client(Peer peer, std::stop_token stop = {})
      : peer_(std::move(peer)), stop_(std::move(stop)) {}

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request,
                                absl::Duration timeout = kCallTimeout) const {
    CallContext context(peer_, timeout, stop_);
    Response response;
    const grpc::Status status = (*NewStub().*method)(context.get(), request, &response);
    if (!status.ok()) return peer_.ToStatus(status);
    return response;
  }

  // For streaming calls.
  const Peer& peer() const { return peer_; }
  std::unique_ptr<Stub> NewStub() const { return Service::NewStub(peer_.channel()); }
  const std::stop_token& stop() const { return stop_; }

 private:
  Peer peer_;

  std::stop_token stop_;
};

}  // namespace agon

#include "services/common/metrics_server.h"

#include "absl/strings/strip.h"
#include "httplib.h"
#include "rpc/server.h"

namespace agon {
namespace {

constexpr int kThreads = 2;
constexpr int kMaxQueued = 32;
constexpr time_t kTimeoutSeconds = 2;

std::unique_ptr<httplib::Server> NewServer(const Credentials& credentials) {
  if (!credentials.serves_tls()) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>(
      httplib::SSLServer::PemMemory{credentials.certificate.data(), credentials.certificate.size(),
                                    credentials.key.data(), credentials.key.size()});
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(
    const std::string& address, const Credentials& credentials,
    std::function<std::string()> render) {
  AGON_ASSIGN_OR_RETURN(const auto place, ParseListenAddress(address, credentials));
  std::unique_ptr<httplib::Server> server = NewServer(credentials);
  server->new_task_queue = [] { return new httplib::ThreadPool(kThreads, kThreads, kMaxQueued); };
  server->set_keep_alive_max_count(1)
      .set_keep_alive_timeout(kTimeoutSeconds)
      .set_read_timeout(kTimeoutSeconds)
      .set_write_timeout(kTimeoutSeconds)
      .set_payload_max_length(1);
  // The default would let a second daemon share the port unnoticed.
  server->set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server->Get("/metrics", [render = std::move(render)](const httplib::Request& /*request*/,
                                                       httplib::Response& response) {
    response.set_content(render(), "text/plain; version=0.0.4; charset=utf-8");
  });
  const std::string host(absl::StripSuffix(absl::StripPrefix(place.first, "["), "]"));
  int port = place.second;
  if (port == 0) {
    port = server->bind_to_any_port(host);
  } else if (!server->bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address, "; is it in use?"));
  }
  return std::make_unique<MetricsServer>(std::move(server), absl::StrCat(place.first, ":", port));
}

MetricsServer::MetricsServer(std::unique_ptr<httplib::Server> server, std::string address)
    : server_(std::move(server)),
      address_(std::move(address)),
      thread_([this] { server_->listen_after_bind(); }) {
  server_->wait_until_ready();
}

MetricsServer::~MetricsServer() { server_->stop(); }

}  // namespace agon

#include "tools/cli/private_page.h"

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "httplib.h"
#include "openssl/crypto.h"

namespace agon {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kMostRequestBytes = 4096;

bool IsSecret(const std::string& given, const std::string& secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

}  // namespace

PrivatePage::PrivatePage(const char* page, Answerer answer)
    : secret_(UniqueId() + UniqueId()),
      answer_(std::move(answer)),
      server_(std::make_unique<httplib::Server>()) {
  server_->set_payload_max_length(kMostRequestBytes).set_keep_alive_max_count(1);
  server_->set_default_headers({{"Cache-Control", "no-store"}, {"X-Frame-Options", "DENY"}});
  // By default, another program could share the port.
  server_->set_socket_options([](socket_t /*socket*/) {});
  server_->Get("/", [page](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(page, "text/html; charset=utf-8");
  });
  server_->Post("/:command", [this](const httplib::Request& request, httplib::Response& response) {
    if (!IsSecret(request.get_header_value("Authorization"), "Bearer " + secret_)) {
      response.status = httplib::StatusCode::Forbidden_403;
      return;
    }
    const std::scoped_lock lock(answering_);
    response.set_content(answer_(request.path_params.at("command"), request.body),
                         "application/json");
  });
}

absl::StatusOr<std::unique_ptr<PrivatePage>> PrivatePage::Serve(const char* page, int port,
                                                                Answerer answer) {
  auto served = std::make_unique<PrivatePage>(page, std::move(answer));
  httplib::Server& server = *served->server_;
  const int bound = port == 0 ? server.bind_to_any_port(kLoopback) : port;
  if (bound < 0 || (port != 0 && !server.bind_to_port(kLoopback, port))) {
    return absl::UnavailableError(absl::StrCat("cannot listen on port ", port, "; is it in use?"));
  }
  served->address_ = absl::StrCat("http://", kLoopback, ":", bound, "/#", served->secret_);
  served->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
  return served;
}

PrivatePage::~PrivatePage() { server_->stop(); }

}  // namespace agon

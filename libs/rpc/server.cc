#include "rpc/server.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <mutex>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/stop.h"
#include "base/text.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/passive_listener.h"
#include "grpcpp/support/server_interceptor.h"
#include "rpc/gate.h"
#include "rpc/protocol.h"
#include "spdlog/spdlog.h"

namespace agon {

namespace {

constexpr int kMaxHealthBytes = 4096;

using CallObserver = decltype(ServerOptions::on_call);

bool IsLoopback(const std::string& host) {
  in_addr ip{};
  if (inet_pton(AF_INET, host.c_str(), &ip) == 1) return ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "localhost" || host == "[::1]";
}

absl::Status CannotListen(const std::string& address) {
  return absl::UnavailableError(absl::StrCat("cannot listen on ", address, "; is it in use?"));
}

// A gate does not learn which connection a call came by, so each kind of caller has its own.
// Strangers get as far as theirs to be told why they are refused, and for health checks.
struct Entrances {
  std::unique_ptr<grpc::experimental::PassiveListener> for_owner;
  std::unique_ptr<grpc::experimental::PassiveListener> for_strangers;

  void Take(int socket, std::optional<uid_t> user) const {
    const bool admitted = user == geteuid() || user == 0U;
    const absl::Status status = (admitted ? for_owner : for_strangers)->AcceptConnectedFd(socket);
    if (status.ok()) return;
    spdlog::warn("dropped a connection: {}", status.message());
    close(socket);
  }
};

// The caller chooses the path, so only known names are passed on.
std::string_view MethodOf(std::string_view path) {
  if (!absl::ConsumePrefix(&path, "/") || !path.starts_with("agon.")) return "other";
  const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      absl::StrReplaceAll(path, {{"/", "."}}));
  return method == nullptr ? "other" : method->name();
}

class CallTimer final : public grpc::experimental::Interceptor {
 public:
  CallTimer(std::string_view method, const CallObserver& observer)
      : method_(method), observer_(observer) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    using Hook = grpc::experimental::InterceptionHookPoints;
    if (batch->QueryInterceptionHookPoint(Hook::PRE_SEND_STATUS)) {
      observer_(method_, static_cast<absl::StatusCode>(batch->GetSendStatus().error_code()),
                absl::ToDoubleSeconds(SteadyNow() - start_));
    }
    batch->Proceed();
  }

 private:
  const std::string_view method_;
  const CallObserver& observer_;
  const absl::Time start_ = SteadyNow();
};

class CallTimers final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallTimers(CallObserver observer) : observer_(std::move(observer)) {}

  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo* call) override {
    return new CallTimer(MethodOf(call->method() == nullptr ? "" : call->method()), observer_);
  }

 private:
  const CallObserver observer_;
};

}  // namespace

absl::StatusOr<std::pair<std::string, int>> ParseListenAddress(const std::string& address,
                                                               const Credentials& credentials) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 0 || port > UINT16_MAX) {
    return absl::InvalidArgumentError(absl::StrCat(Quote(address), " is not HOST:PORT"));
  }
  std::string host = address.substr(0, colon);
  if (credentials.token.empty() && !IsLoopback(host)) {
    return absl::InvalidArgumentError(
        absl::StrCat("listening on ", address, ", beyond loopback, needs a token; make one with ",
                     "`agon token FILE`, and give --token-file FILE to every daemon and client"));
  }
  return std::pair(std::move(host), port);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      const std::vector<grpc::Service*>& services,
                                                      const ServerOptions& options) {
  AGON_ASSIGN_OR_RETURN(auto place, ParseListenAddress(address, options.credentials));
  static std::once_flag once;
  std::call_once(once, [] {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
  grpc::ServerBuilder builder;
  const auto on_refusal = [observer = options.on_call](std::string_view path) {
    if (observer) observer(MethodOf(path), absl::StatusCode::kUnauthenticated, 0);
  };
  const auto gate = [&](Callers callers) {
    return MakeGate(options.credentials, callers, on_refusal);
  };

  std::unique_ptr<LoopbackListener> listener;
  const auto entrances = std::make_shared<Entrances>();
  if (options.credentials.token.empty()) {
    listener = LoopbackListener::Listen(place.first, place.second).value_or(nullptr);
    if (!listener) return CannotListen(address);
    place.second = listener->port();
    builder.experimental().AddPassiveListener(gate(Callers::kAdmitted), entrances->for_owner);
    builder.experimental().AddPassiveListener(gate(Callers::kStrangers), entrances->for_strangers);
  } else {
    builder.AddListeningPort(address, gate(Callers::kAdmitted), &place.second);
  }
  if (options.on_call) {
    std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> timers;
    timers.push_back(std::make_unique<CallTimers>(options.on_call));
    builder.experimental().SetInterceptorCreators(std::move(timers));
  }
  builder.SetMaxReceiveMessageSize(services.empty() ? kMaxHealthBytes : kMaxMessageBytes);
  // Otherwise a second daemon could share the port unnoticed.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  for (grpc::Service* service : services) builder.RegisterService(service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return CannotListen(address);
  if (listener) listener->Accept(std::bind_front(&Entrances::Take, entrances));
  return std::make_unique<Server>(std::move(server), std::move(listener),
                                  absl::StrCat(place.first, ":", place.second));
}

Server::~Server() {
  listener_.reset();
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
}

grpc::Status ToGrpc(const absl::Status& status) {
  // Messages travel as metadata, of which clients accept 8 KB after escaping.
  constexpr size_t kMaxMessage = 2500;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kMaxMessage))};
}

}  // namespace agon

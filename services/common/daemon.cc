#include "services/common/daemon.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/host.h"
#include "base/stop.h"
#include "rpc/server.h"
#include "services/common/metrics_server.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace agon {

Daemon::Daemon(const std::string& name, const std::string& description, std::string default_address)
    : name_(name), command_line_(name, description), listen_(std::move(default_address)) {
  flags().Text("--listen", listen_, "HOST:PORT to serve on; port 0 picks a free one");
  flags().Text("--probe-listen", probe_listen_,
               "HOST:PORT for health checks alone, and never with TLS, as Kubernetes needs");
  flags().Text("--metrics-listen", metrics_listen_, "HOST:PORT to serve Prometheus's /metrics on");
  flags().Choice("--metrics-tls", metrics_tls_, {"auto", "off"},
                 "auto serves metrics with TLS if there is a certificate", "AGON_METRICS_TLS");
  credential_flags_.AddServerFlags(flags());
  log_flags_.AddTo(flags());
}

int Daemon::Main(int argc, const char* const* argv, const std::function<absl::Status()>& run) {
  CatchStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  RaiseOpenFileLimit();
  KeepOpenSslUntilExit();
  argv_ = argv;
  prctl(PR_GET_PDEATHSIG, &parent_death_signal_);
  if (const std::optional<int> exit_status = command_line_.Parse(argc, argv)) return *exit_status;
  spdlog::set_default_logger(spdlog::stderr_color_mt("start"));
  const absl::Status status = CatchExceptions([&]() -> absl::Status {
    log_flags_.Start(name_);
    AGON_ASSIGN_OR_RETURN(credentials_, credential_flags_.Load());
    return run();
  });
  if (!status.ok()) spdlog::error("{}", status.message());
  return ExitStatus(status);
}

absl::Status Daemon::Serve(const std::vector<grpc::Service*>& services,
                           const std::function<absl::Status()>& body) const {
  for (const std::string& address : {probe_listen_, metrics_listen_}) {
    if (!address.empty()) AGON_RETURN_IF_ERROR(ParseListenAddress(address, credentials_).status());
  }
  ServerOptions options{.credentials = credentials_};
  if (!metrics_listen_.empty()) options.on_call = std::bind_front(&Metrics::CountCall, metrics_);
  AGON_ASSIGN_OR_RETURN(const auto server, Server::Start(listen_, services, options));
  spdlog::info("version {}, {} a token and {} TLS, is listening on {}", Version(),
               credentials_.token.empty() ? "without" : "with",
               credentials_.serves_tls() ? "with" : "without", server->address());
  serving_ = true;
  return body();
}

absl::Status Daemon::WaitForStop(const Sampler& sampler) const {
  std::unique_ptr<Server> probes;
  if (!probe_listen_.empty()) {
    AGON_ASSIGN_OR_RETURN(
        probes, Server::Start(probe_listen_, {}, {.credentials = {.token = credentials_.token}}));
    spdlog::info("probes are answered on {}", probes->address());
  }
  std::unique_ptr<MetricsServer> metrics;
  if (!metrics_listen_.empty()) {
    const auto render = [&] { return metrics_->Render(sampler()); };
    const Credentials shown =
        metrics_tls_ == "off" ? Credentials{.token = credentials_.token} : credentials_;
    AGON_ASSIGN_OR_RETURN(metrics, MetricsServer::Start(metrics_listen_, shown, render));
    spdlog::info("metrics are served on {}", metrics->address());
  }
  WaitForStopSignal();
  spdlog::info("stopping");
  return absl::OkStatus();
}

void Daemon::Restart(const absl::Status& cause) const {
  spdlog::error("{}; {}", cause.message(), serving_ ? "restarting" : "cannot start");
  if (!serving_) std::_Exit(ExitStatus(absl::InvalidArgumentError("")));
  if (StopSignalReceived()) std::_Exit(0);
  prctl(PR_SET_PDEATHSIG, parent_death_signal_);
  std::error_code error;
  execv(std::filesystem::read_symlink("/proc/self/exe", error).c_str(),
        const_cast<char* const*>(argv_));
  std::_Exit(1);
}

}  // namespace agon

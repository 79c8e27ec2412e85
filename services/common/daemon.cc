#include "services/common/daemon.h"

#include <csignal>

#include "base/host.h"
#include "base/stop.h"
#include "rpc/server.h"
#include "spdlog/sinks/rotating_file_sink.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace agon {

Daemon::Daemon(const std::string& name, const std::string& description, std::string default_address)
    : name_(name), command_line_(name, description), listen_(std::move(default_address)) {
  flags().Text("--listen", listen_, "HOST:PORT to serve on; port 0 picks a free one");
  flags().Choice("--log-level", log_level_, {"info", "warning", "error"},
                 "The least that is logged");
  flags().Text("--log-file", log_file_, "Log here, rotating at 2 MiB, and not to standard error");
}

int Daemon::Main(int argc, const char* const* argv, const std::function<absl::Status()>& run) {
  CatchStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  if (const std::optional<int> exit_status = command_line_.Parse(argc, argv)) return *exit_status;
  spdlog::set_default_logger(spdlog::stderr_color_mt("start"));
  const absl::Status status = CatchExceptions([&] {
    StartLogging();
    return run();
  });
  if (!status.ok()) spdlog::error("{}", status.message());
  return ExitStatus(status);
}

absl::Status Daemon::Serve(const std::vector<grpc::Service*>& services,
                           const std::function<void()>& body) const {
  AGON_ASSIGN_OR_RETURN(const auto server, Server::Start(listen_, services));
  spdlog::info("version {} is listening on {}", Version(), server->address());
  body();
  spdlog::info("stopping");
  return absl::OkStatus();
}

void Daemon::StartLogging() const {
  spdlog::set_default_logger(log_file_.empty()
                                 ? spdlog::stderr_color_mt(name_)
                                 : spdlog::rotating_logger_mt(name_, log_file_, 2 << 20, 1));
  spdlog::set_level(spdlog::level::from_str(log_level_));
  spdlog::flush_on(spdlog::level::trace);
}

}  // namespace agon

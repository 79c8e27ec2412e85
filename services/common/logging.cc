#include "services/common/logging.h"

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/time/time.h"
#include "base/json.h"
#include "base/text.h"
#include "spdlog/pattern_formatter.h"
#include "spdlog/sinks/rotating_file_sink.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

class JsonFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& line) override {
    const auto text = [](spdlog::string_view_t view) {
      return std::string(view.data(), view.size());
    };
    line.append(Dump({{"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ",
                                                absl::FromChrono(entry.time), absl::UTCTimeZone())},
                      {"level", text(spdlog::level::to_string_view(entry.level))},
                      {"daemon", text(entry.logger_name)},
                      {"message", text(entry.payload)}}));
    line.push_back('\n');
  }

  std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<JsonFormatter>();
  }
};

// A message may hold a peer's or a user's text, which must not pass for a line of its own.
class OneLineMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    line.append(OnOneLine({entry.payload.data(), entry.payload.size()}));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<OneLineMessage>();
  }
};

std::unique_ptr<spdlog::formatter> TextFormatter() {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<OneLineMessage>('v').set_pattern("[%Y-%m-%d %H:%M:%S.%e] [%n] [%^%l%$] %v");
  return formatter;
}

// It holds the logger, since gRPC's threads may log while spdlog's registry is being destroyed.
class LibraryLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    if (entry.log_severity() < absl::LogSeverity::kWarning) return;
    logger_->warn("{}: {}", entry.source_basename(), entry.text_message());
  }

 private:
  const std::shared_ptr<spdlog::logger> logger_ = spdlog::default_logger();
};

}  // namespace

void LogFlags::AddTo(Command command) {
  command.Choice("--log-level", level_, {"info", "warning", "error"}, "The least that is logged",
                 "AGON_LOG_LEVEL");
  command.Choice("--log-format", format_, {"text", "json"}, "json is one object a line",
                 "AGON_LOG_FORMAT");
  command.Text("--log-file", file_, "Log here, rotating at 2 MiB, and not to standard error");
}

void LogFlags::Start(const std::string& name) const {
  spdlog::set_default_logger(file_.empty() ? spdlog::stderr_color_mt(name)
                                           : spdlog::rotating_logger_mt(name, file_, 2 << 20, 1));
  spdlog::set_formatter(format_ == "json" ? std::make_unique<JsonFormatter>() : TextFormatter());
  spdlog::set_level(spdlog::level::from_str(level_));
  spdlog::flush_on(spdlog::level::trace);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  static auto* const kLibraryLog = new LibraryLog;
  absl::AddLogSink(kLibraryLog);
}

}  // namespace agon

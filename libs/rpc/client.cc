#include "rpc/client.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/retry.h"

namespace agon {

Peer::Peer(const std::string& name, const std::string& address)
    : description_(absl::StrCat(name, " at ", address)) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // A web proxy in the environment is not meant for traffic inside the cluster.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status Peer::ToStatus(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  absl::Status converted(code, status.error_message());
  if (IsTransient(converted)) return Annotate(converted, description_);
  return converted;
}

CallContext::CallContext(absl::Duration timeout, const std::stop_token& stop)
    : cancel_(stop, [this] { context_.TryCancel(); }) {
  context_.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
}

}  // namespace agon

#include "rpc/client.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/mutex.h"
#include "base/retry.h"
#include "base/stop.h"
#include "grpcpp/generic/generic_stub.h"
#include "rpc/protocol.h"

namespace agon {

namespace {

constexpr absl::Duration kLifeOfAFailedChannel = absl::Seconds(3);

std::shared_ptr<grpc::Channel> NewChannel(const std::string& address,
                                          const Credentials& credentials) {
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
  return grpc::CreateCustomChannel(
      address,
      credentials.dials_tls() ? grpc::SslCredentials({.pem_root_certs = credentials.authority})
                              : grpc::InsecureChannelCredentials(),
      arguments);
}

}  // namespace

// After a name fails to resolve, gRPC waits up to two minutes before it asks again, and has no
// setting for that. So a channel that stays broken is replaced.
class Peer::Link {
 public:
  Link(std::string address, Credentials credentials)
      : address_(std::move(address)), credentials_(std::move(credentials)) {}

  std::shared_ptr<grpc::Channel> Current() {
    const MutexLock lock(mutex_);
    const absl::Time now = SteadyNow();
    if (!channel_ ||
        (now - made_ > kLifeOfAFailedChannel &&
         channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE)) {
      channel_ = NewChannel(address_, credentials_);
      made_ = now;
    }
    return channel_;
  }

 private:
  const std::string address_;
  const Credentials credentials_;
  Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  absl::Time made_ ABSL_GUARDED_BY(mutex_);
};

Peer::Peer(const std::string& name, const std::string& address, const Credentials& credentials)
    : description_(absl::StrCat(name, " at ", address)),
      token_(credentials.token),
      dials_tls_(credentials.dials_tls()),
      link_(std::make_shared<Link>(address, credentials)) {}

std::shared_ptr<grpc::Channel> Peer::channel() const { return link_->Current(); }

void Peer::AddHeaders(grpc::ClientContext& context) const {
  static const auto* const kSelf = new std::string(absl::CEscape(DescribeProcess()));
  context.AddMetadata(kProtocolHeader, std::string(kProtocolVersion));
  context.AddMetadata(kPeerHeader, *kSelf);
  if (!token_.empty()) context.AddMetadata(kTokenHeader, kTokenScheme + token_);
}

absl::Status Peer::ToStatus(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  std::string message = status.error_message();
  // This is all that gRPC says when a server that expects TLS hangs up on a plain greeting.
  if (!dials_tls_ && absl::StrContains(message, "failed to connect") &&
      absl::StrContains(message, "Socket closed")) {
    message += "; if it serves TLS, give --tls-ca";
  }
  absl::Status converted(code, message);
  if (IsTransient(converted) || absl::IsUnauthenticated(converted)) {
    return Annotate(converted, description_);
  }
  return converted;
}

CallContext::CallContext(const Peer& peer, absl::Duration timeout, const std::stop_token& stop)
    : cancel_(stop, [this] { context_.TryCancel(); }) {
  context_.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  peer.AddHeaders(context_);
}

absl::StatusOr<std::string> CallRaw(const Peer& peer, const std::string& path,
                                    const std::string& request, absl::Duration timeout) {
  CallContext context(peer, timeout, {});
  const grpc::Slice bytes(request);
  grpc::CompletionQueue queue;
  grpc::GenericStub stub(peer.channel());
  const auto call = stub.PrepareUnaryCall(context.get(), path, grpc::ByteBuffer(&bytes, 1), &queue);
  grpc::ByteBuffer response;
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  grpc::Slice whole;
  if (status.ok()) status = response.DumpToSingleSlice(&whole);
  if (!status.ok()) return peer.ToStatus(status);
  return std::string(whole.begin(), whole.end());
}

absl::Status CheckHealth(const Peer& peer, absl::Duration timeout) {
  // A HealthCheckResponse whose one field, the status, is SERVING.
  constexpr std::string_view kServing = "\x08\x01";
  AGON_ASSIGN_OR_RETURN(const std::string response,
                        CallRaw(peer, "/grpc.health.v1.Health/Check", "", timeout));
  return response == kServing ? absl::OkStatus() : absl::UnavailableError("it is stopping");
}

}  // namespace agon

#include "rpc/gate.h"

#include <atomic>
#include <optional>
#include <span>

#include "absl/strings/strip.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "grpc/credentials.h"
#include "grpc/grpc_security.h"
#include "openssl/crypto.h"
#include "rpc/protocol.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr int64_t kSecondsBetweenLogs = 10;

using Headers = std::span<const grpc_metadata>;

std::optional<std::string_view> Find(Headers headers, std::string_view name) {
  const auto text = [](const grpc_slice& slice) {
    return std::string_view(reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)),
                            GRPC_SLICE_LENGTH(slice));
  };
  for (const grpc_metadata& header : headers) {
    if (text(header.key) == name) return text(header.value);
  }
  return std::nullopt;
}

class Gate {
 public:
  Gate(const std::string& token, Callers callers, std::function<void(std::string_view)> on_refusal)
      : token_hash_(token.empty() ? "" : Sha256::Of(token)),
        callers_(callers),
        on_refusal_(std::move(on_refusal)) {}

  // Why the call is refused; empty if it is not.
  std::string Judge(Headers headers) {
    const std::string_view path = Find(headers, ":path").value_or("");
    if (path == "/grpc.health.v1.Health/Check" || path == "/grpc.health.v1.Health/Watch") return "";
    std::string fault = TokenFault(headers);
    if (fault.empty()) fault = ProtocolFault(headers);
    if (fault.empty()) return fault;
    on_refusal_(path);
    const int64_t period = absl::ToUnixSeconds(SteadyNow()) / kSecondsBetweenLogs;
    if (logged_period_.exchange(period) != period) {
      spdlog::warn("refused a call from {}: {}", Caller(headers), fault);
    }
    return fault;
  }

 private:
  static std::string Caller(Headers headers) {
    return Quote(Find(headers, kPeerHeader).value_or("an unnamed client"));
  }

  // A client that names no protocol, such as a script, is taken to speak this one.
  static std::string ProtocolFault(Headers headers) {
    const std::string_view spoken = Find(headers, kProtocolHeader).value_or(kProtocolVersion);
    if (spoken == kProtocolVersion) return "";
    return absl::StrCat(Caller(headers), " speaks protocol ", Quote(spoken), ", but ",
                        DescribeProcess(), " speaks ", kProtocolVersion, "; use one release");
  }

  std::string TokenFault(Headers headers) const {
    if (callers_ == Callers::kStrangers) {
      return "this daemon has no token, so it serves only the user who started it";
    }
    if (token_hash_.empty()) return "";
    std::string_view shown = Find(headers, kTokenHeader).value_or("");
    if (!absl::ConsumePrefix(&shown, kTokenScheme)) {
      return "a token is required; give --token-file or set AGON_TOKEN";
    }
    // Hashes have one length, so the time taken tells nothing of the token.
    const std::string hash = Sha256::Of(shown);
    return CRYPTO_memcmp(hash.data(), token_hash_.data(), hash.size()) == 0 ? ""
                                                                            : "the token is wrong";
  }

  const std::string token_hash_;
  const Callers callers_;
  const std::function<void(std::string_view)> on_refusal_;
  std::atomic<int64_t> logged_period_ = -1;
};

// gRPC's C++ classes allow such a check only with TLS. Its C interface allows it on any port.
class GateCredentials final : public grpc::ServerCredentials {
 public:
  explicit GateCredentials(grpc_server_credentials* owned) : grpc::ServerCredentials(owned) {}
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> MakeGate(
    const Credentials& credentials, Callers callers,
    std::function<void(std::string_view)> on_refusal) {
  const grpc::internal::GrpcLibrary library;
  grpc_ssl_pem_key_cert_pair pair{credentials.key.c_str(), credentials.certificate.c_str()};
  grpc_server_credentials* security =
      credentials.serves_tls()
          ? grpc_ssl_server_credentials_create_ex(nullptr, &pair, 1,
                                                  GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, nullptr)
          : grpc_insecure_server_credentials_create();
  const auto process = [](void* gate, grpc_auth_context* /*context*/, const grpc_metadata* headers,
                          size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
    const std::string fault = static_cast<Gate*>(gate)->Judge({headers, count});
    done(call, nullptr, 0, nullptr, 0, fault.empty() ? GRPC_STATUS_OK : GRPC_STATUS_UNAUTHENTICATED,
         fault.c_str());
  };
  grpc_server_credentials_set_auth_metadata_processor(
      security, {.process = process,
                 .destroy = [](void* gate) { delete static_cast<Gate*>(gate); },
                 .state = new Gate(credentials.token, callers, std::move(on_refusal))});
  return std::make_shared<GateCredentials>(security);
}

}  // namespace agon

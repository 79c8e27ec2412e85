#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "grpcpp/security/server_credentials.h"
#include "rpc/credentials.h"

namespace agon {

enum class Callers : uint8_t {
  kAdmitted,
  // Other users of the machine, at a daemon without a token.
  kStrangers,
};

// A port's security: TLS if there is a certificate, and a check of every call's token and protocol.
// The check comes before the call is routed or its request is parsed, so no service can lack it.
// Only health checks are exempt. `on_refusal` is given the path of each call that is turned away.
std::shared_ptr<grpc::ServerCredentials> MakeGate(const Credentials& credentials, Callers callers,
                                                  std::function<void(std::string_view)> on_refusal);

}  // namespace agon

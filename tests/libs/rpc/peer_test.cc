#include <netinet/in.h>

#include "agon/v1/coordinator.grpc.pb.h"
#include "base/reserved_port.h"
#include "rpc/client.h"
#include "rpc/server.h"
#include "tests/support/loopback_socket.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"

namespace agon {
namespace {

using namespace std::string_literals;
using Stub = v1::CoordinatorService::Stub;

class Throwing final : public v1::CoordinatorService::Service {
 public:
  grpc::Status ListAgents(grpc::ServerContext* /*context*/,
                          const v1::ListAgentsRequest* /*request*/,
                          v1::ListAgentsResponse* response) override {
    return Respond(response, []() -> absl::StatusOr<v1::ListAgentsResponse> {
      throw std::runtime_error("reached" + std::string(100'000, '!'));
    });
  }
};

absl::Status Ping(const Peer& peer) {
  return Client<v1::CoordinatorService>(peer)
      .Call(&Stub::ListAgents, v1::ListAgentsRequest())
      .status();
}

// Answers a DNS query for any IPv4 address with 127.0.0.`host`, and any other with no records.
void AnswerQuery(int socket, int host) {
  std::string packet(512, '\0');
  sockaddr_storage client{};
  socklen_t length = sizeof client;
  auto* address = reinterpret_cast<sockaddr*>(&client);
  if (recvfrom(socket, packet.data(), packet.size(), 0, address, &length) < 17) return;
  packet.resize(packet.find('\0', 12) + 5);  // The header and the question.
  const bool ipv4 = packet[packet.size() - 3] == 1;
  packet.replace(2, 10, "\x81\x80\0\1\0"s + static_cast<char>(ipv4) + "\0\0\0\0"s);
  if (ipv4) packet += "\xc0\x0c\0\1\0\1\0\0\0\0\0\4\x7f\0\0"s + static_cast<char>(host);
  sendto(socket, packet.data(), packet.size(), 0, address, length);
}

TEST(Peer, FollowsANameToItsNewAddress) {
  std::atomic<int> host = 2;
  const LoopbackSocket dns(SOCK_DGRAM, [&](int socket) { AnswerQuery(socket, host); });
  std::array<Throwing, 2> services;
  auto server = Server::Start("127.0.0.2:0", {services.data()}).value();
  const std::string port = server->address().substr(server->address().find(':'));
  const Peer peer("the peer", absl::StrCat("dns://", dns.address(), "/peer.agon.test.", port));
  EXPECT_THAT(Ping(peer), Fails(Code::kInternal, "reached"));

  server.reset();
  EXPECT_THAT(Ping(peer), Fails(Code::kUnavailable, "the peer at"));
  server = Server::Start("127.0.0.3" + port, {&services[1]}).value();
  host = 3;
  EXPECT_TRUE(Eventually([&] { return absl::IsInternal(Ping(peer)); }));
}

TEST(Server, RefusesAPortThatIsInUseAndABadAddress) {
  const auto first = Server::Start("127.0.0.1:0", {}).value();
  EXPECT_THAT(Server::Start(first->address(), {}), Fails(Code::kUnavailable, "in use"));
  EXPECT_THAT(Server::Start("127.0.0.1", {}), IsRefused("HOST:PORT"));
}

TEST(Server, ListensOnAReservedPortAgainAndAgain) {
  const ReservedPort reserved = ReservedPort::Reserve().value();
  for (int start = 0; start < 3; ++start) {
    Throwing service;
    const auto server = Server::Start(reserved.address(), {&service}).value();
    EXPECT_THAT(Ping(Peer("the peer", reserved.address())), Fails(Code::kInternal, "reached"));
  }
}

TEST(Peer, ReplacesAChannelThatStaysBrokenSoThatItsLookUpsNeverBackOffFar) {
  const ReservedPort silent = ReservedPort::Reserve().value();
  const Peer peer("the peer", silent.address());
  const auto first = peer.channel();
  EXPECT_TRUE(Eventually([&] { return !Ping(peer).ok() && peer.channel() != first; }));
}

TEST(Server, WithoutATokenServesItsOwnUserOnEveryLoopbackName) {
  for (const char* address : {"127.0.0.1:0", "127.0.0.9:0", "localhost:0"}) {
    Throwing service;
    const auto server = Server::Start(address, {&service}).value();
    EXPECT_THAT(Ping(Peer("the peer", server->address())), Fails(Code::kInternal, "reached"));
  }
}

}  // namespace
}  // namespace agon

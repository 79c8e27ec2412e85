// Tokens, TLS, protocol versions and junk, against real daemons.

#include <csignal>

#include "agon/v1/coordinator.grpc.pb.h"
#include "agon/v1/replay_store.pb.h"
#include "base/random.h"
#include "rpc/client.h"
#include "rpc/protocol.h"
#include "tests/e2e/cluster_fixture.h"
#include "tests/support/certificate.h"
#include "tests/support/tcp_client.h"

namespace agon {
namespace {

constexpr const char* kProbes = "probes are answered on ";
constexpr const char* kMetrics = "metrics are served on ";

// Every method of Agon's services.
Words AgonMethods() {
  Words paths;
  for (const auto* file :
       {v1::HeartbeatRequest::descriptor()->file(), v1::GetRunRequest::descriptor()->file()}) {
    for (int s = 0; s < file->service_count(); ++s) {
      const auto* service = file->service(s);
      for (int m = 0; m < service->method_count(); ++m) {
        paths.push_back(absl::StrCat("/", service->full_name(), "/", service->method(m)->name()));
      }
    }
  }
  return paths;
}

std::string Junk(Rng& rng, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(rng.Next());
  return bytes;
}

class AccessTest : public CliTest {
 protected:
  AccessTest() {
    Output({"token", secrets_ / "token"});
    token_ = ReadFile(secrets_ / "token").value().substr(0, 64);
    MakeCertificate(secrets_.path(), "IP:127.0.0.1");
  }

  Words WithToken() const { return {"--token-file", secrets_ / "token"}; }
  Words WithAuthority() const { return {"--tls-ca", secrets_ / "ca.crt"}; }
  Words WithAllPorts() const {
    return WithToken() + Words{"--probe-listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"};
  }
  Words WithTls() const {
    return WithAuthority() +
           Words{"--tls-cert", secrets_ / "tls.crt", "--tls-key", secrets_ / "tls.key"};
  }

  void ExpectOnlyHealthWithoutTheToken(const std::string& address,
                                       const std::string& authority) const {
    const Words others = {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
                          "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                          "/grpc.health.v1.Health/Check/", "/no.Such/Method"};
    for (const std::string& token :
         Words{"", token_.substr(1), token_ + "0", std::string(64, 'a')}) {
      const Peer peer("the daemon", address, {token, authority});
      EXPECT_OK(CheckHealth(peer, kCallTimeout));
      for (const std::string& path : AgonMethods() + others) {
        EXPECT_THAT(CallRaw(peer, path, ""),
                    Fails(Code::kUnauthenticated, token.empty() ? "is required" : "is wrong"))
            << path;
      }
    }
  }

  TempDir secrets_;
  std::string token_;
};

TEST_F(AccessTest, EveryCallButHealthNeedsTheToken) {
  ASSERT_THAT(AgonMethods(), AllOf(Contains("/agon.v1.CoordinatorService/AcquireTask"),
                                   Contains("/agon.v1.ReplayStoreService/ImportRun")));
  for (const bool tls : {false, true}) {
    const Cluster cluster(data_.path(), WithAllPorts() + (tls ? WithTls() : Words()));
    const std::string authority = tls ? ReadFile(secrets_ / "ca.crt").value() : "";
    const auto daemons = cluster.Start();
    for (const auto& daemon : daemons) {
      ExpectOnlyHealthWithoutTheToken(daemon->Address(), authority);
      ExpectOnlyHealthWithoutTheToken(daemon->Address(kProbes), "");
    }
    const Peer welcome("the coordinator", cluster.coordinator(), {token_, authority});
    for (const std::string& path : AgonMethods()) {
      EXPECT_THAT(CallRaw(welcome, path, "", absl::Seconds(1)),
                  Not(Fails(Code::kUnauthenticated, "")))
          << path;
    }
    const Peer probes("the probe port", daemons[0]->Address(kProbes), {token_});
    EXPECT_THAT(CallRaw(probes, "/agon.v1.ReplayStoreService/ListRuns", ""),
                Fails(Code::kUnimplemented, ""));
  }
}

TEST_F(AccessTest, ARunOverTlsLeavesTheTokenInNoLogOrFile) {
  const Cluster cluster(data_.path(), WithAllPorts() + WithTls());
  const auto daemons = cluster.Start();
  Words texts;
  const auto expect = [&](const Words& words, const auto& matcher) {
    const Ended ended = cluster.Agon(words);
    EXPECT_THAT(ended, matcher);
    texts.push_back(ended.out + ended.err);
  };
  expect(WithToken() + WithAuthority() + Train("run"), Exits(0, ""));
  expect(WithAuthority() + Words{"runs"}, Exits(1, "a token is required"));
  expect(WithToken() + Words{"runs"}, Exits(1, "give --tls-ca"));
  expect({"--token-file", token_, "runs"}, Exits(2, "--token-file"));
  const TempDir stranger;
  MakeCertificate(stranger.path(), "IP:127.0.0.1");
  expect(WithToken() + Words{"--tls-ca", stranger / "ca.crt", "runs"},
         Exits(1, "certificate verify failed"));

  texts.push_back(
      RunProgram({AGON_OPENSSL, "s_client", "-quiet", "-connect", daemons[1]->Address(kMetrics)},
                 "GET /metrics HTTP/1.0\r\n\r\n")
          .out);
  EXPECT_THAT(texts.back(),
              HasSubstr("agon_calls_total{code=\"UNAUTHENTICATED\",method=\"ListRuns\"} 1"));
  for (const auto& daemon : daemons) texts.push_back(daemon->err());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_.path())) {
    texts.push_back(ReadFile(entry.path()).value_or(""));
  }
  for (const std::string& text : texts) EXPECT_FALSE(absl::StrContains(text, token_));
}

TEST_F(AccessTest, ALocalRunIgnoresTheClustersCredentials) {
  const Words variables = {"/usr/bin/env", "AGON_TOKEN=" + token_, "AGON_TLS_CA=/no/such/file"};
  Words command = Command(Train("run"));
  command[0] = Path(AGON_PROGRAM_DIR) / command[0];
  EXPECT_THAT(RunProgram(variables + command), Exits(0, ""));
}

TEST_F(AccessTest, NoPortOpensBeyondLoopbackWithoutAToken) {
  for (const char* flag : {"--listen", "--probe-listen", "--metrics-listen"}) {
    for (const char* address : {"0.0.0.0:0", "[::]:0", ":0", "127.0.0.1.invalid:0"}) {
      EXPECT_THAT(RunProgram({"agon-replay-store", "--data-dir", data_.path(), flag, address}),
                  Exits(2, "needs a token"))
          << flag << address;
    }
  }
}

TEST_F(AccessTest, MetricsCanBeScrapedByAnAddressThatNoCertificateNames) {
  const Program store(
      Words{"agon-replay-store", "--listen=127.0.0.1:0", "--data-dir", data_.path()} + WithTls() +
      WithAllPorts() + Words{"--metrics-tls=off"});
  EXPECT_THAT(Exchange(store.Address(kMetrics), "GET /metrics HTTP/1.0\r\n\r\n"),
              HasSubstr("agon_build_info"));
  EXPECT_THAT(store.err(), HasSubstr("with a token and with TLS"));
}

TEST_F(AccessTest, BadCredentialsAreNamedAtTheStart) {
  const auto start = [&](const Words& flags) {
    return RunProgram(Words{"agon-replay-store", "--data-dir", data_.path()} + flags);
  };
  for (const std::string& text :
       Words{"", "\n", "short", "two words that are long enough", std::string(300, 'a')}) {
    ASSERT_OK(ReplaceFile(secrets_ / "bad", text));
    EXPECT_THAT(start({"--token-file", secrets_ / "bad"}), Exits(2, "16 to 256"));
    EXPECT_THAT(start({"--tls-ca", secrets_ / "bad"}), Exits(2, "no certificate"));
  }
  const TempDir other;
  MakeCertificate(other.path(), "IP:127.0.0.1");
  const Words certificate = {"--tls-cert", secrets_ / "tls.crt"};
  EXPECT_THAT(start(certificate), Exits(2, "go together"));
  EXPECT_THAT(start(certificate + Words{"--tls-key", other / "tls.key"}), Exits(2, "is not the"));
}

TEST_F(AccessTest, ATokenIsPrivateAndNeverReplaced) {
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(secrets_ / "token").permissions(),
            perms::owner_read | perms::owner_write);
  EXPECT_THAT(Output({"token", secrets_ / "token"}), HasSubstr("is kept"));
  EXPECT_EQ(ReadFile(secrets_ / "token").value(), token_ + "\n");
  Output({"token", secrets_ / "second"});
  EXPECT_NE(ReadFile(secrets_ / "second").value(), token_ + "\n");
}

TEST_F(AccessTest, APeerWithAnotherProtocolIsRefusedByName) {
  const Cluster cluster(data_.path());
  const Program coordinator(cluster.Coordinator());
  const auto stub =
      v1::CoordinatorService::NewStub(Peer("the coordinator", coordinator.Address()).channel());
  v1::ListAgentsResponse response;
  grpc::ClientContext future;
  future.AddMetadata(kProtocolHeader, "2");
  future.AddMetadata(kPeerHeader, "agon-learner 9.0 on far");
  const auto names_both = AllOf(HasSubstr(R"("agon-learner 9.0 on far" speaks protocol "2")"),
                                HasSubstr("but agon-coordinator"));
  EXPECT_THAT(stub->ListAgents(&future, {}, &response).error_message(), names_both);
  EXPECT_THAT(coordinator.err(), names_both);
  grpc::ClientContext script;
  EXPECT_TRUE(stub->ListAgents(&script, {}, &response).ok());
}

TEST_F(AccessTest, JunkOnEveryPortHarmsNoRun) {
  const Cluster cluster(data_.path(), WithAllPorts());
  const auto daemons = cluster.Start();
  const Words longer = {"alphazero.generations=12"};
  Program follower(cluster.Remote(WithToken() + Train("run", longer)));
  Rng rng(1);
  for (const auto& daemon : daemons) {
    for (const std::string& address :
         {daemon->Address(), daemon->Address(kProbes), daemon->Address(kMetrics)}) {
      for (const char* start :
           {"", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "GET /metrics HTTP/1.1\r\n", "\x16\x03\x01"}) {
        for (const size_t size : {0, 9, 500, 100'000})
          Exchange(address, start + Junk(rng, size), {0, 20'000});
      }
    }
  }
  // Junk from a holder of the token reaches the parsers.
  const Peer peer("the coordinator", cluster.coordinator(), {token_});
  for (const std::string& path : AgonMethods()) {
    for (int i = 0; i < 8; ++i)
      CallRaw(peer, path, Junk(rng, 1 << i), absl::Milliseconds(200)).IgnoreError();
  }
  EXPECT_THAT(CallRaw(peer, "/agon.v1.ReplayStoreService/CommitResult",
                      std::string(kMaxMessageBytes + 1, 'x')),
              Fails(Code::kResourceExhausted, "larger than max"));
  EXPECT_THAT(follower.Wait(), Exits(0, ""));
  for (const auto& daemon : daemons) {
    EXPECT_TRUE(Eventually([&] {
      return absl::StrContains(Exchange(daemon->Address(kMetrics), "GET /metrics HTTP/1.0\r\n\r\n"),
                               "agon_build_info");
    }));
    daemon->process().Signal(SIGTERM);
    EXPECT_THAT(daemon->Wait(), Exits(0, "stopping"));
  }
  Output(Train("local", longer));
  EXPECT_EQ(Checkpoints("run"), Checkpoints("local"));
}

}  // namespace
}  // namespace agon

// The four daemons started by hand, and the agon command against them.

#include <csignal>

#include "grpcpp/impl/client_unary_call.h"
#include "rpc/client.h"
#include "tests/e2e/cli_fixture.h"

namespace agon {
namespace {

// Sends one message, and returns the first that comes back.
std::string RawCall(const std::string& address, const std::string& method,
                    const std::string& request) {
  const Peer peer("the daemon", address);
  CallContext context(kCallTimeout, {});
  const grpc::Slice slice(request);
  grpc::ByteBuffer response;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      peer.channel().get(), {method.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, context.get(),
      grpc::ByteBuffer(&slice, 1), &response);
  grpc::Slice whole;
  if (!status.ok() || !response.DumpToSingleSlice(&whole).ok()) return status.error_message();
  return {whole.begin(), whole.end()};
}

class ClusterTest : public CliTest {
 protected:
  // Each daemon is started once to find it a free port.
  ClusterTest()
      : store_(Program(Store("127.0.0.1:0")).Address()),
        coordinator_(Program(Coordinator("127.0.0.1:0")).Address()) {}

  Words Store(const std::string& address) const {
    return {"agon-replay-store", "--listen", address, "--data-dir", data_.path()};
  }
  Words Coordinator(const std::string& address) const {
    return {"agon-coordinator", "--listen", address, "--store", store_};
  }
  Words Agent(const std::string& program) const {
    return {program, "--coordinator", coordinator_, "--store", store_};
  }
  Words Remote(Words words) const {
    words.insert(words.begin(), {"agon", "--coordinator", coordinator_});
    return words;
  }
  bool WaitsFor(const std::string& text) const {
    return Eventually([&] {
      const std::string status = RunProgram(Remote({"status", "run"})).out;
      return absl::StrContains(status, "waiting for       " + text);
    });
  }

  const std::string store_;
  const std::string coordinator_;
};

TEST_F(ClusterTest, DaemonsStartInAnyOrderAnswerProbesAndStopCleanly) {
  std::vector<std::unique_ptr<Program>> daemons;
  for (const Words& command : {Agent("agon-learner"), Agent("agon-self-play-worker"),
                               Coordinator(coordinator_), Store(store_)}) {
    const std::string address = daemons.emplace_back(std::make_unique<Program>(command))->Address();
    EXPECT_THAT(address, testing::StartsWith("127.0.0.1:"));
    EXPECT_EQ(RawCall(address, "/grpc.health.v1.Health/Check", ""), "\x08\x01");  // SERVING
    // Field 7 asks for the list of services.
    EXPECT_THAT(
        RawCall(address, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", "\x3a\x01*"),
        HasSubstr(daemons.size() > 2 ? "agon.v1.ReplayStoreService" : "grpc.reflection"));
  }
  ASSERT_TRUE(Eventually([&] { return RunProgram(Remote({"runs"})).status == 0; }));

  Words second = Train("second");
  second.insert(second.end(), {"--init-from", "first"});
  for (const Words& words : {Train("first"), second, Words{"verify", "second"}, Words{"workers"},
                             Words{"prune", "second", "--yes"}, Words{"rm", "second", "--yes"}}) {
    EXPECT_THAT(RunProgram(Remote(words)), Exits(0, "")) << words[0];
  }
  const Words measure = {"nashconv", SourcePath("configs/stag_hunt.yaml"), "--policy=uniform"};
  EXPECT_THAT(RunProgram(Remote(measure)).out, HasSubstr("NashConv 0.318182 (exact"));
  EXPECT_THAT(Json::parse(RunProgram(Remote({"runs", "--json"})).out), SizeIs(1));
  EXPECT_THAT(RunProgram(Remote({"results", "first"})).out, HasSubstr("connect_four"));
  const std::string games = RunProgram(Remote({"games", "first"})).out;
  for (const auto& daemon : daemons) {
    daemon->process().Signal(SIGTERM);
    EXPECT_THAT(daemon->Wait(), Exits(0, "stopping"));
  }
  Output(Train("local"));
  EXPECT_EQ(Checkpoints("first"), Checkpoints("local"));
  EXPECT_TRUE(games == Output({"games", "local"}));
}

TEST_F(ClusterTest, StatusNamesTheDaemonThatIsMissing) {
  EXPECT_THAT(RunProgram(Remote({"status", "run"})),
              Exits(1, "the coordinator at " + coordinator_));
  auto store = std::make_unique<Program>(Store(store_));
  const Program coordinator(Coordinator(coordinator_));
  Words submit = TrainForever("run");
  submit.emplace_back("--detach");
  ASSERT_TRUE(Eventually([&] { return RunProgram(Remote(submit)).status == 0; }));
  EXPECT_TRUE(WaitsFor("a learner"));
  const Program learner(Agent("agon-learner"));
  ASSERT_TRUE(WaitForStages("run", 1));
  EXPECT_TRUE(WaitsFor("a worker"));
  const Program worker(Agent("agon-self-play-worker"));
  EXPECT_THAT(RunProgram(Remote({"rm", "run", "--yes"})), Exits(1, "cancel it first"));

  store.reset();
  EXPECT_TRUE(WaitsFor("the replay store at " + store_));
  const int stages = Stages("run");
  store = std::make_unique<Program>(Store(store_));
  EXPECT_TRUE(WaitForStages("run", stages + 2));
}

}  // namespace
}  // namespace agon

// The daemons' metrics and JSON logs.

#include "absl/strings/str_split.h"
#include "rpc/client.h"
#include "tests/e2e/cluster_fixture.h"
#include "tests/support/tcp_client.h"

namespace agon {
namespace {

using ::testing::Gt;
using ::testing::Pair;

using MonitoringTest = CliTest;

// Values by name and labels.
std::map<std::string, double> Scrape(const Program& daemon) {
  const std::string page =
      Exchange(daemon.Address("metrics are served on "), "GET /metrics HTTP/1.0\r\n\r\n");
  std::map<std::string, double> values;
  for (const std::string_view line :
       absl::StrSplit(page.substr(page.find("\r\n\r\n") + 4), '\n', absl::SkipEmpty())) {
    if (line.starts_with('#')) continue;
    const size_t space = line.rfind(' ');
    values[std::string(line.substr(0, space))] = std::stod(std::string(line.substr(space)));
  }
  return values;
}

TEST_F(MonitoringTest, MetricsCountWhatHappened) {
  const Cluster cluster(data_.path(), {"--metrics-listen=127.0.0.1:0"});
  auto daemons = cluster.Start();
  ASSERT_THAT(cluster.Agon(Train("run")), Exits(0, ""));
  CallRaw(Peer("the store", cluster.store()), "/agon.v1.Invented/Invented", "").IgnoreError();
  for (const auto& daemon : daemons) {
    EXPECT_THAT(Scrape(*daemon), AllOf(Contains(Pair("process_resident_memory_bytes", Gt(1e6))),
                                       Each(Pair(Not(HasSubstr("Invented")), testing::Ge(0)))));
  }
  EXPECT_THAT(Scrape(*daemons[0]),
              AllOf(Contains(Pair(R"(agon_runs{state="finished"})", 1)),
                    Contains(Pair(R"(agon_call_seconds_count{method="CreateRun"})", 1))));
  EXPECT_THAT(Scrape(*daemons[1]),
              AllOf(Contains(Pair(R"(agon_agents{role="worker"})", 1)),
                    Contains(Pair(R"(agon_calls_total{code="OK",method="AcquireTask"})", Gt(12)))));
  EXPECT_THAT(Scrape(*daemons[2]),
              Contains(Pair(R"(agon_tasks_total{kind="alphazero.train",outcome="done"})", 3)));
  EXPECT_THAT(Scrape(*daemons[3]),
              Contains(Pair(R"(agon_tasks_total{kind="alphazero.self_play",outcome="done"})", 12)));

  daemons.pop_back();
  ASSERT_THAT(cluster.Agon(Train("waits") + Words{"--detach"}), Exits(0, ""));
  EXPECT_TRUE(
      Eventually([&] { return Scrape(*daemons[1])[R"(agon_waiting_tasks{role="worker"})"] >= 4; }));
}

TEST_F(MonitoringTest, ANewRunThatNoLearnerCanTakeCountsAsWaitingUntilItIsPaused) {
  const Cluster cluster(data_.path(), {"--metrics-listen=127.0.0.1:0"});
  const auto daemons = cluster.Start();
  const auto waiting = [&] { return Scrape(*daemons[1])[R"(agon_waiting_tasks{role="learner"})"]; };
  ASSERT_THAT(cluster.Agon({"train", "smoke/tic_tac_toe", "--set=device=cuda", "--detach"}),
              Exits(0, ""));
  EXPECT_TRUE(Eventually([&] { return waiting() == 1; }));
  ASSERT_THAT(cluster.Agon({"pause", "tic_tac_toe"}), Exits(0, ""));
  EXPECT_TRUE(Eventually([&] { return waiting() == 0; }));
}

TEST_F(MonitoringTest, AVariableIsRefusedLikeItsFlagUnlessTheFlagIsGiven) {
  const std::string worker = std::string(AGON_PROGRAM_DIR) + "/agon-self-play-worker";
  for (const auto& [variable, value, flag] :
       {std::tuple<std::string, std::string, std::string>("AGON_LOG_FORMAT", "JSON",
                                                          "--log-format=json"),
        {"AGON_LOG_LEVEL", "debug", "--log-level=info"},
        {"AGON_METRICS_TLS", "false", "--metrics-tls=off"},
        {"AGON_POOLED_BATCH", "0", "--pooled-batch=8"},
        {"AGON_PLUGIN_SECONDS", "1m", "--plugin-seconds=60"}}) {
    const Words check = {"/usr/bin/env", absl::StrCat(variable, "=", value), worker, "--check"};
    EXPECT_THAT(RunProgram(check), Exits(2, variable));
    EXPECT_THAT(RunProgram(check + Words{flag}), Exits(0, ""));
  }
}

TEST_F(MonitoringTest, AMetricsPortThatIsTakenIsAnError) {
  const Words store = {"agon-replay-store", "--listen=127.0.0.1:0", "--data-dir", data_.path(),
                       "--metrics-listen"};
  const Program first(store + Words{"127.0.0.1:0"});
  EXPECT_THAT(RunProgram(store + Words{first.Address("metrics are served on ")}),
              Exits(1, "in use"));
}

TEST_F(MonitoringTest, EveryLineOfAJsonLogParses) {
  const Cluster cluster(data_.path(), {"--log-format=json"});
  const auto daemons = cluster.Start();
  const std::string name = "a \"name\"\nwith\\tricks";
  const Program worker(cluster.Agent("agon-self-play-worker") + Words{"--name", name});
  ASSERT_THAT(cluster.Agon(Train("run")), Exits(0, ""));
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(daemons[1]->err(), "tricks"); }));
  Words messages;
  for (const auto& daemon : daemons) {
    for (const Json& line : JsonLines(daemon->err())) {
      EXPECT_THAT(line.at("time").get<std::string>(), testing::MatchesRegex("[-0-9]+T[:.0-9]+Z"));
      EXPECT_THAT(line.at("daemon").get<std::string>(), testing::StartsWith("agon-"));
      EXPECT_THAT(line.at("level"), testing::AnyOf("info", "warning"));
      messages.push_back(line.at("message"));
    }
  }
  EXPECT_THAT(messages, Contains(HasSubstr(name)));
}

}  // namespace
}  // namespace agon

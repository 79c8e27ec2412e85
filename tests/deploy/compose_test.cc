// deploy/docker-compose.yml and the image, on a real Docker engine.

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "tests/deploy/deploy_fixture.h"

namespace agon {
namespace {

// With a constant rate, the run's end can be chosen once the disturbances are over.
constexpr const char* kConstantRate = "alphazero.training.decay_fraction=0";

class ComposeTest : public DeployTest {
 protected:
  void TearDown() override {
    if (IsSkipped()) return;
    if (HasFailure()) std::cerr << Succeed(Compose({"logs", "--tail=30"}));
    Succeed(Compose({"down", "--volumes"}));
  }

  Words Compose(const Words& words) const {
    return Words{"/usr/bin/env",
                 "AGON_IMAGE=" + image_,
                 "AGON_PUBLISH=127.0.0.1:",
                 absl::StrCat("AGON_TRAIN=configs/smoke/connect_four.yaml --run-id run --set ",
                              kConstantRate,
                              " --set learner_threads=1 --set alphazero.generations=1e6"),
                 tools_ / "docker-compose",
                 "--project-name",
                 name_,
                 "--file",
                 SourcePath("deploy/docker-compose.yml")} +
           words;
  }

  Words Containers(const std::string& service) const {
    return absl::StrSplit(Succeed(Compose({"ps", "--all", "--quiet", service})), '\n');
  }

  // The agon program on this machine, through the published port.
  Words Remote(const Words& words) const {
    return Words{"agon", "--coordinator", Succeed(Compose({"port", "coordinator", "7700"})),
                 "--token-file", data_ / "token"} +
           words;
  }

  // The generations that are done; -1 if the cluster does not answer.
  int Done() const {
    const Ended status = RunProgram(Remote({"status", "run", "--json"}));
    return status.status == 0 ? Json::parse(status.out)["done"].get<int>() : -1;
  }

  void ExpectProgress(const std::string& after) const {
    int first = -1;
    ASSERT_TRUE(Eventually([&] {
      const int done = Done();
      if (first <= 0) first = done;
      return first > 0 && done >= first + 2;
    })) << "after "
        << after;
  }

  void Disturb() const {
    for (const char* service : {"worker", "learner", "coordinator", "store"}) {
      const std::string container = Containers(service)[0];
      Succeed(Docker({"kill", container}));
      Succeed(Docker({"start", container}));
      ExpectProgress(absl::StrCat("killing the ", service));
    }
    Succeed(Compose({"up", "--detach", "--no-deps", "--force-recreate", "store", "coordinator"}));
    ExpectProgress("recreating the store and the coordinator");

    Succeed(Compose({"up", "--detach", "--no-deps", "--scale", "worker=3", "worker"}));
    EXPECT_TRUE(Eventually(
        [&] { return Json::parse(Succeed(Remote({"workers", "--json"}))).size() == 4; }));
    const std::string network = name_ + "_default";
    const std::string worker = Containers("worker")[0];
    Succeed(Docker({"network", "disconnect", network, worker}));
    ExpectProgress("cutting off a worker");
    // The two come back in the other order, and so may swap addresses.
    const std::string store = Containers("store")[0];
    Succeed(Docker({"network", "disconnect", network, store}));
    absl::SleepFor(absl::Seconds(3));
    Succeed(Docker({"network", "connect", network, worker}));
    Succeed(Docker({"network", "connect", "--alias", "store", network, store}));
    ExpectProgress("cutting off the store");
  }
};

TEST_F(ComposeTest, ADisturbedRunEndsAsALocalOneDoes) {
  Succeed(Compose({"up", "--detach"}));
  const std::string token =
      Succeed(Compose({"exec", "-T", "coordinator", "cat", "/etc/agon/token"}));
  ASSERT_OK(ReplaceFile(data_ / "token", token));
  ASSERT_NO_FATAL_FAILURE(ExpectProgress("the start"));
  for (const char* service : {"worker", "learner", "coordinator", "store"}) {
    const Words health =
        Docker({"inspect", "--format={{.State.Health.Status}}", Containers(service)[0]});
    EXPECT_TRUE(Eventually([&] { return Succeed(health) == "healthy"; })) << service;
  }
  EXPECT_THAT(RunProgram({"agon", "--coordinator", Remote({})[2], "runs"}),
              Exits(1, "a token is required"));
  ASSERT_NO_FATAL_FAILURE(Disturb());
  EXPECT_FALSE(absl::StrContains(Succeed(Compose({"logs"})), token));

  Succeed(Remote({"pause", "run"}));
  const int before = Done();
  Succeed(Compose({"down"}));
  Succeed(Compose({"up", "--detach"}));
  ASSERT_NO_FATAL_FAILURE(ExpectProgress("down and up"));
  Succeed(Remote({"pause", "run"}));
  EXPECT_GT(Done(), before);

  const std::string end = absl::StrCat("alphazero.generations=", Done() + 3);
  Succeed(Remote({"resume", "run", "--set", end}));
  EXPECT_EQ(Succeed(Docker({"wait", Containers("train")[0]})), "0");
  Succeed(Remote({"pull", "run", data_ / "pulled"}));
  Output({"verify", "pulled"});
  Output(Train("local", {kConstantRate, "learner_threads=1", "device=cpu", end}));
  EXPECT_EQ(Checkpoints("pulled"), Checkpoints("local"));
  EXPECT_TRUE(Output({"games", "pulled"}) == Output({"games", "local"}));
}

TEST_F(ComposeTest, TheGpuOverrideBuildsForCudaAndPutsBothAgentsOnAGpu) {
  const Json services =
      Json::parse(Succeed(Compose({"--file", SourcePath("deploy/docker-compose.gpu.yml"), "config",
                                   "--format=json"})))["services"];
  EXPECT_EQ(services["token"]["build"]["args"]["TOOLCHAIN"], "cuda");
  EXPECT_EQ(services["token"]["build"]["dockerfile"], "deploy/Dockerfile");
  for (const char* agent : {"learner", "worker"}) {
    const Json& service = services[agent];
    EXPECT_EQ(service["deploy"]["resources"]["reservations"]["devices"][0]["driver"], "nvidia");
    EXPECT_THAT(Dump(service["command"]), HasSubstr(R"("--device","cuda")"));
  }
}

TEST_F(ComposeTest, AnImageWithAPluginTrainsItsGame) {
  const TempDir project;
  copy(SourcePath("examples/kalah/kalah.yaml"), project.path());
  copy(SourcePath("examples/kalah/Dockerfile"), project.path());
  copy(PluginFolder("kalah"), project / "build");
  Succeed(Docker({"build", "--build-arg=AGON_IMAGE=" + image_, "--tag", name_, project.path()}));
  // These replace the fixture's own variables.
  const auto with_kalah = [&](Words command) {
    command[1] = "AGON_IMAGE=" + name_;
    command[3] = "AGON_TRAIN=/opt/agon/plugins/kalah.yaml --set alphazero.generations=2";
    return command;
  };
  Succeed(with_kalah(Compose({"up", "--detach"})));
  EXPECT_EQ(Succeed(Docker({"wait", Containers("train")[0]})), "0");
  Succeed(Compose({"exec", "-T", "coordinator", "agon", "verify", "kalah"}));
  Succeed(Compose({"down"}));
  Succeed(Docker({"rmi", name_}));
}

TEST_F(ComposeTest, TheImageHasNoCompilerAndIsNotRoot) {
  const char* script = "id -u; ls /usr/bin /opt/agon/bin | grep -E '^(cc|clang)$|gcc|[+][+]'; true";
  EXPECT_EQ(Succeed(Docker({"run", "--rm", "--network=none", image_, "sh", "-c", script})),
            "10001");
}

}  // namespace
}  // namespace agon

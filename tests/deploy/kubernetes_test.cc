// deploy/kubernetes, on a real API server. There is no kubelet, so Docker runs the pods'
// containers.

#include "base/reserved_port.h"
#include "tests/deploy/deploy_fixture.h"
#include "tests/support/certificate.h"

namespace agon {
namespace {

class KubernetesTest : public DeployTest {
 protected:
  void SetUp() override {
    DeployTest::SetUp();
    if (IsSkipped()) return;
    MakeCertificate(files_.path(), "IP:127.0.0.1,DNS:agon-coordinator,DNS:agon-store");
    ASSERT_OK(ReplaceFile(files_ / "users.csv", name_ + ",admin,1,system:masters\n"));
    const std::string etcd = "http://" + FreeAddress();
    etcd_ = std::make_unique<Program>(Words{tools_ / "etcd", "--data-dir", files_ / "etcd",
                                            "--listen-client-urls", etcd, "--advertise-client-urls",
                                            etcd, "--listen-peer-urls", "http://" + FreeAddress()});
    address_ = FreeAddress();
    const std::string key = files_ / "tls.key";
    server_ = std::make_unique<Program>(Words{tools_ / "kube-apiserver",
                                              "--etcd-servers",
                                              etcd,
                                              "--bind-address=127.0.0.1",
                                              "--advertise-address=127.0.0.1",
                                              "--endpoint-reconciler-type=none",
                                              "--secure-port",
                                              address_.substr(address_.find(':') + 1),
                                              "--tls-cert-file",
                                              files_ / "tls.crt",
                                              "--tls-private-key-file",
                                              key,
                                              "--token-auth-file",
                                              files_ / "users.csv",
                                              "--service-account-key-file",
                                              key,
                                              "--service-account-signing-key-file",
                                              key,
                                              "--service-account-issuer=test",
                                              "--service-cluster-ip-range=10.0.0.0/24",
                                              "--allow-privileged"});
    ASSERT_TRUE(Eventually([&] {
      return RunProgram(Kubectl({"get", "--raw=/readyz"})).status == 0 || !server_->running();
    }));
    ASSERT_TRUE(server_->running()) << server_->err();
  }

  std::string FreeAddress() {
    return ports_.emplace_back(ReservedPort::Reserve().value()).address();
  }

  void TearDown() override {
    if (containers_.empty()) return;
    for (const std::string& container : HasFailure() ? containers_ : Words()) {
      std::cerr << RunProgram(Docker({"logs", "--tail=20", container})).err;
    }
    Succeed(Docker(Words{"rm", "--force", "--volumes"} + containers_));
    Succeed(Docker({"network", "rm", name_}));
  }

  Words Kubectl(const Words& words) const {
    return Words{tools_ / "kubectl",
                 "--kubeconfig=/dev/null",
                 "--cache-dir",
                 files_ / "cache",
                 "--server",
                 "https://" + address_,
                 "--certificate-authority",
                 files_ / "ca.crt",
                 "--token",
                 name_,
                 "--namespace=agon",
                 "--warnings-as-errors"} +
           words;
  }

  Json Get(const std::string& kinds) const {
    return Json::parse(Succeed(Kubectl({"get", kinds, "--output=json"})))["items"];
  }

  Ended Admit(const Json& pod) const {
    Json object = pod;
    object.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
    object["metadata"]["name"] = "trial";
    return RunProgram(Kubectl({"create", "--dry-run=server", "--validate=strict", "--filename=-"}),
                      Dump(object));
  }

  // Applies it, and returns its pods by the name of their workload, as their controllers would make
  // them.
  std::map<std::string, Json> Apply(const Path& folder) const {
    Succeed(Kubectl({"apply", "--validate=strict", "--kustomize", folder}));
    Succeed(Kubectl({"create", "serviceaccount", "default"}));
    std::map<std::string, Json> pods;
    for (const Json& workload : Get("deployments,statefulsets")) {
      Json& pod = pods[workload["metadata"]["name"]] = workload["spec"]["template"];
      for (const Json& claim : workload["spec"].value("volumeClaimTemplates", Json::array())) {
        const Json& name = claim["metadata"]["name"];
        pod["spec"]["volumes"].push_back(
            {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}});
      }
      EXPECT_THAT(Admit(pod), Exits(0, "")) << workload["metadata"]["name"];
      for (const char* bound : {"requests", "limits"}) {
        const Json& amounts = pod["spec"]["containers"][0]["resources"][bound];
        EXPECT_TRUE(amounts.contains("cpu") && amounts.contains("memory"));
      }
    }
    EXPECT_THAT(pods, SizeIs(5));
    const Json autoscalers = Get("horizontalpodautoscalers");
    const Json& worker = pods.at("agon-worker")["spec"]["containers"][0];
    EXPECT_THAT(autoscalers,
                SizeIs(worker["resources"]["limits"].contains("nvidia.com/gpu") ? 0 : 1));
    for (const Json& autoscaler : autoscalers) {
      EXPECT_EQ(autoscaler["spec"]["scaleTargetRef"]["name"], "agon-worker");
    }
    return pods;
  }

  // A secret's volume is a folder with the token and the certificates.
  Words MountFlags(const Json& spec) const {
    Words flags;
    for (const Json& mount : spec["containers"][0]["volumeMounts"]) {
      const std::string path = mount["mountPath"];
      const Json& volume = *std::ranges::find(spec["volumes"], mount["name"],
                                              [](const Json& v) { return v["name"]; });
      if (volume.contains("emptyDir")) {
        flags.push_back("--tmpfs=" + path);
      } else {
        flags.push_back(
            volume.contains("secret")
                ? absl::StrCat("--volume=", (files_ / "secrets").string(), ":", path, ":ro")
                : "--volume=" + path);
      }
    }
    return flags;
  }

  // The pod has the name of each Service that selects it.
  Words AliasFlags(const Json& pod) const {
    Words flags;
    for (const Json& service : Get("services")) {
      Json labels = pod["metadata"]["labels"];
      labels.update(service["spec"]["selector"]);
      if (labels != pod["metadata"]["labels"]) continue;
      const Json& port = service["spec"]["ports"][0];
      const Json& ports = pod["spec"]["containers"][0]["ports"];
      EXPECT_TRUE(std::ranges::any_of(ports, [&](const Json& open) {
        return open["name"] == port["targetPort"] && open["containerPort"] == port["port"];
      }));
      flags.push_back("--network-alias=" + service["metadata"]["name"].get<std::string>());
    }
    return flags;
  }

  // Returns the container's name.
  std::string Start(const Json& pod) {
    if (containers_.empty()) {
      Succeed(Docker({"network", "create", "--internal", name_}));
      EXPECT_OK(CreateDirectories(files_ / "secrets"));
      Output({"token", files_ / "token"});
      for (const char* file : {"token", "ca.crt", "tls.crt", "tls.key"}) {
        std::filesystem::copy_file(files_ / file, files_ / "secrets" / file);
        std::filesystem::permissions(files_ / "secrets" / file, std::filesystem::perms{0444});
      }
    }
    const Json& container = pod["spec"]["containers"][0];
    const Json& user = pod["spec"]["securityContext"];
    Words command = {
        "run",         "--detach",
        "--name",      containers_.emplace_back(absl::StrCat(name_, "-", containers_.size())),
        "--network",   name_,
        "--read-only", "--cap-drop=ALL",
        "--user",      Dump(user["runAsUser"]) + ":" + Dump(user["runAsGroup"])};
    for (const Json& variable : container["env"]) {
      command.push_back(absl::StrCat("--env=", variable["name"].get<std::string>(), "=",
                                     variable["value"].get<std::string>()));
    }
    Succeed(Docker(command + MountFlags(pod["spec"]) + AliasFlags(pod) + Words{image_} +
                   container["command"].get<Words>() + container["args"].get<Words>()));
    return containers_.back();
  }

  // As a kubelet makes them: from outside the pod, and with neither token nor TLS.
  void ExpectProbesToPass(const std::string& container, const Json& pod) const {
    for (const char* probe : {"startupProbe", "readinessProbe", "livenessProbe"}) {
      const std::string address =
          container + ":" + Dump(pod["spec"]["containers"][0].at(probe).at("grpc").at("port"));
      const Words check =
          Docker({"run", "--rm", "--network", name_, image_, "agon", "health", address});
      ASSERT_TRUE(Eventually([&] { return RunProgram(check).status == 0; })) << address;
    }
  }

  void ExpectToInsistOnAGpu(const Json& pod) {
    EXPECT_EQ(pod["spec"]["containers"][0]["image"], "agon:cuda");
    EXPECT_EQ(pod["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"], "1");
    const std::string container = Start(pod);
    EXPECT_EQ(Succeed(Docker({"wait", container})), "2");
    EXPECT_THAT(RunProgram(Docker({"logs", container})).err, HasSubstr("there is no device"));
  }

  void ExpectToTrain(const std::map<std::string, Json>& pods) {
    for (const auto& [workload, pod] : pods)
      ASSERT_NO_FATAL_FAILURE(ExpectProbesToPass(Start(pod), pod));
    const Words agon = Docker({"exec", containers_[0], "agon"});
    ASSERT_TRUE(Eventually([&] { return RunProgram(agon + Words{"runs"}).status == 0; }));
    EXPECT_THAT(Succeed(agon + Words{"train", "configs/smoke/connect_four.yaml"}),
                HasSubstr("has finished"));
    EXPECT_THAT(JsonLines(RunProgram(Docker({"logs", containers_[0]})).err), Not(IsEmpty()));
  }

  TempDir files_;
  std::string address_;
  std::vector<ReservedPort> ports_;
  std::unique_ptr<Program> etcd_;
  std::unique_ptr<Program> server_;
  Words containers_;
};

TEST_F(KubernetesTest, TheCpuOverlayIsAdmittedAndItsContainersTrain) {
  const std::map<std::string, Json> pods = Apply(SourcePath("deploy/kubernetes/overlays/cpu"));
  // The server does refuse what it should.
  Json careless = pods.at("agon-worker");
  careless["spec"]["containers"][0].erase("securityContext");
  EXPECT_THAT(Admit(careless), Exits(1, "violates PodSecurity \"restricted"));
  Json misspelt = pods.at("agon-worker");
  misspelt["spec"]["volume"] = 1;
  EXPECT_THAT(Admit(misspelt), Exits(1, "unknown field"));
  ExpectToTrain(pods);
}

TEST_F(KubernetesTest, TheGpuOverlayIsAdmittedAndItsLearnerInsistsOnAGpu) {
  ExpectToInsistOnAGpu(Apply(SourcePath("deploy/kubernetes/overlays/gpu")).at("agon-learner"));
}

TEST_F(KubernetesTest, TheOverlayWithGpuWorkersIsAdmittedAndBothAgentsInsistOnAGpu) {
  const auto pods = Apply(SourcePath("deploy/kubernetes/overlays/gpu-workers"));
  ExpectToInsistOnAGpu(pods.at("agon-learner"));
  ExpectToInsistOnAGpu(pods.at("agon-worker"));
}

TEST_F(KubernetesTest, TheTlsComponentIsAdmittedAndItsContainersTrain) {
  std::filesystem::copy(SourcePath("deploy/kubernetes"), files_ / "agon",
                        std::filesystem::copy_options::recursive);
  ASSERT_OK(ReplaceFile(files_ / "kustomization.yaml",
                        "resources: [agon/overlays/cpu]\ncomponents: [agon/components/tls]\n"));
  ASSERT_NO_FATAL_FAILURE(ExpectToTrain(Apply(files_.path())));
  EXPECT_THAT(RunProgram(Docker({"logs", containers_[0]})).err,
              HasSubstr("with a token and with TLS"));
}

}  // namespace
}  // namespace agon

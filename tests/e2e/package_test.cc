// The wheel and the GPU check, as a user outside the checkout meets them.

#include <cstdlib>

#include "absl/strings/str_split.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/python.h"

namespace agon {
namespace {

using testing::HasSubstr;

class PackageTest : public testing::Test {
 protected:
  void SetUp() override {
    const char* python = secure_getenv("AGON_TEST_PYTHON");
    const char* wheel = secure_getenv("AGON_TEST_WHEEL");
    const char* gpu_check = secure_getenv("AGON_TEST_GPU_CHECK");
    if (python == nullptr || wheel == nullptr || gpu_check == nullptr) GTEST_SKIP() << kNeedsPython;
    python_ = python;
    wheel_ = wheel;
    gpu_check_ = gpu_check;
  }

  // `words` are variables and a command, which is looked for in the virtual environment.
  Ended InHome(const Words& words, const std::string& input = "") const {
    const std::string path = absl::StrCat("PATH=", venv_.string(), "/bin:/usr/bin:/bin");
    return RunProgram(Words{"/usr/bin/env", "-C", home_.path(), path} + words, input);
  }

  std::string Succeed(const Words& words, const std::string& input = "") const {
    const Ended ended = InHome(words, input);
    EXPECT_THAT(ended, Exits(0, "")) << testing::PrintToString(words);
    return ended.out;
  }

  // PyTorch is there already, in another site-packages.
  void InstallWheel() const {
    Succeed({python_, "-m", "venv", "--system-site-packages", venv_});
    Succeed({"python", "-m", "pip", "install", "--no-index", wheel_});
  }

  // Makes a package `torch` with some of the real one's libraries, and returns the variable that
  // has Python find it first.
  std::string OtherTorch(const std::string& version, const Words& libraries = {}) const {
    const Path site = home_ / version;
    const Path real = Path(Json::parse(Succeed({"agon", "doctor", "--json"}))["libtorch"]["file"]);
    EXPECT_OK(CreateDirectories(site / "torch/lib"));
    EXPECT_OK(ReplaceFile(site / "torch/__init__.py", ""));
    EXPECT_OK(ReplaceFile(site / "torch/version.py", "__version__ = '" + version + "'\n"));
    for (const std::string& library : libraries) {
      create_symlink(real.parent_path() / library, site / "torch/lib" / library);
    }
    create_symlink(real.parent_path() / "../../nvidia", site / "nvidia");
    return "PYTHONPATH=" + site.string();
  }

  TempDir home_;
  const Path venv_ = home_ / "a venv";
  Path python_;
  Path wheel_;
  Path gpu_check_;
};

TEST_F(PackageTest, TheWheelTrainsInInt8AndBuildsAPlugin) {
  EXPECT_LE(file_size(wheel_), 60 << 20);
  InstallWheel();
  Succeed({"agon", "train", "smoke/connect_four"});
  const Path run = home_ / "data/runs/connect_four";
  EXPECT_THAT(ReadFile(run / "metrics.jsonl").value(), HasSubstr(R"("precision":"int8")"));
  Succeed({"agon", "play", "connect_four"}, "4\n");
  Succeed({"agon", "verify", "connect_four"});
  Succeed({"agon", "report", "connect_four"});

  Succeed({"agon", "new-game", "strip"});
  Succeed({"agon", "build", "strip"});
  Succeed({"agon", "train", "strip/strip.yaml", "--plugin-dir", "strip/build"});
  Succeed({"agon-learner", "--check"});
  // Python has the system's C++ library, which is often older than the plug-in's compiler.
  Succeed({"python", "-c",
           "import ctypes, glob\n"
           "for old in glob.glob('/usr/lib/x86_64-linux-gnu/libstdc++.so.6'): ctypes.CDLL(old)\n"
           "import agon; agon.load_plugins('strip/build'); agon.load_game('strip').check()"});
}

class PythonPackageTest : public PackageTest, public testing::WithParamInterface<const char*> {};

TEST_P(PythonPackageTest, PassesFromTheInstalledWheel) {
  InstallWheel();
  Succeed({"PYTHONDONTWRITEBYTECODE=1", "python", "-m", "pytest", "-q", "-p", "no:cacheprovider",
           "--tb=short", "--basetemp=tests",
           SourcePath(absl::StrCat("tests/python/test_", GetParam(), ".py"))});
}

INSTANTIATE_TEST_SUITE_P(, PythonPackageTest,
                         testing::Values("import", "nashconv", "openspiel", "own_game",
                                         "pettingzoo", "runs"),
                         [](const auto& file) { return std::string(file.param); });

TEST_F(PackageTest, TheWheelNeedsOnlyGlibc228AndLooksForLibrariesOnlyInItself) {
  InstallWheel();
  const std::string described =
      Succeed({"sh", "-c", R"(exec "$0" -d -V "$1"/lib/*/site-packages/agon/bin/* \
                                           "$1"/lib/*/site-packages/agon/*.so \
                                           "$1"/lib/*/site-packages/agon/lib/*.so*)",
               AGON_READELF, venv_});
  int newest_minor_version = 0;
  for (const std::string_view word : absl::StrSplit(described, absl::ByAnyChar(" \n()[]:"))) {
    if (word.starts_with("GLIBC_2.")) {
      newest_minor_version = std::max(newest_minor_version, std::stoi(std::string(word.substr(8))));
    }
  }
  EXPECT_THAT(newest_minor_version, AllOf(testing::Ge(17), testing::Le(28)));
  for (const std::string_view line : absl::StrSplit(described, '\n')) {
    if (!absl::StrContains(line, "PATH)")) continue;
    EXPECT_THAT(line, testing::ContainsRegex(R"(\[\$ORIGIN[^:]*(:\$ORIGIN[^:]*)*\]$)"));
  }
}

TEST_F(PackageTest, TheWheelHasTheLicencesOfWhatItHolds) {
  InstallWheel();
  // A shared library, a library of headers, and a package from PyPI.
  for (const char* package : {"libgrpc", "nlohmann_json", "nanobind"}) {
    EXPECT_THAT(
        Succeed({"sh", "-c", R"(cat "$0"/lib/*/site-packages/agon/share/agon/licences/"$1"/*)",
                 venv_, package}),
        HasSubstr("Copyright"))
        << package;
  }
}

TEST_F(PackageTest, AnotherVersionOfPyTorchIsRefusedByName) {
  InstallWheel();
  const std::string other = OtherTorch("2.9.1+cu128");
  for (const char* program :
       {"agon", "agon-coordinator", "agon-learner", "agon-replay-store", "agon-self-play-worker"}) {
    EXPECT_THAT(
        InHome({other, program, "--version"}),
        AllOf(Exits(1, "needs PyTorch " AGON_TORCH_VERSION), Exits(1, "is PyTorch 2.9.1+cu128")));
  }
  ASSERT_OK(ReplaceFile(home_ / "torch.py", ""));
  EXPECT_THAT(InHome({"PYTHONPATH=.", "agon", "doctor"}), Exits(1, "which is not PyTorch"));
}

TEST_F(PackageTest, APyTorchWithoutCudaTrainsOnTheCpuAndSaysWhy) {
  InstallWheel();
  const Words without_cuda = {
      OtherTorch(AGON_TORCH_VERSION "+cpu", {"libc10.so", "libtorch_cpu.so"}),
      "LD_LIBRARY_PATH=" AGON_FAKE_DRIVER_DIR};
  EXPECT_THAT(InHome(without_cuda + Words{"agon", "train", "smoke/tic_tac_toe"}),
              Exits(0, "without CUDA"));
}

// Here the real CUDA runtime meets the fake driver.
TEST_F(PackageTest, AnOldDriverIsNamedAsTheCause) {
  InstallWheel();
  EXPECT_THAT(
      InHome({"LD_LIBRARY_PATH=" AGON_FAKE_DRIVER_DIR, "agon", "train", "connect_four_gpu"}),
      Exits(2, "driver on your system is too old"));
}

TEST_F(PackageTest, TheGpuCheckPassesOnTheCpuWithOnlyPythonAndFailsWithoutItsGpu) {
  EXPECT_LE(DiskUsage(gpu_check_), 56 << 20);
  copy(gpu_check_, home_ / "check");
  const Words run = {"PATH=/nowhere", python_, "check/run", "--out=figures"};
  EXPECT_THAT(Succeed(run + Words{"--device=cpu"}), HasSubstr("6 passed, 0 failed"));
  const Json speed = Json::parse(ReadFile(home_ / "figures/speed.json").value());
  EXPECT_GT(speed["self_play"]["moves_a_second"], 0);
  EXPECT_GT(speed["pytorch"]["eager"]["training_samples_a_second"], 0);

  EXPECT_THAT(InHome(run + Words{"--device=gpu"}), Exits(2, "must be cuda, cuda:N or cpu"));
  const Ended without_gpu = InHome(run + Words{"--device=cuda:99"});
  EXPECT_EQ(without_gpu.status, 1);
  EXPECT_THAT(without_gpu.out, HasSubstr("0 passed, 6 failed"));
}

}  // namespace
}  // namespace agon

// tools/lib/toolchain.sh on a machine without a conda client, against a local release server;
// and what the build links.

#include "absl/strings/str_split.h"
#include "base/sha256.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/loopback_socket.h"

namespace agon {
namespace {

// Stands in for micromamba: `env create --quiet --prefix DIR ...` makes DIR.
constexpr std::string_view kClient =
    "#!/bin/sh\nmkdir -p \"$5\" && echo created >>\"$5/../calls\"\n";

class ToolchainTest : public testing::Test {
 protected:
  void Serve(int listener) {
    const int connection = accept(listener, nullptr, nullptr);
    std::string request(4096, '\0');
    recv(connection, request.data(), request.size(), 0);
    const std::string body = absl::StrContains(request, "/micromamba-linux-64.sha256 ")
                                 ? Sha256::Of(kClient)
                                 : absl::StrCat(kClient, tampered_ ? "# more" : "");
    const std::string response =
        absl::StrCat("HTTP/1.0 200 OK\r\nContent-Length: ", body.size(), "\r\n\r\n", body);
    send(connection, response.data(), response.size(), MSG_NOSIGNAL);
    close(connection);
  }

  Ended Install() const {
    // A PATH with the basic tools alone, whatever else this machine has.
    constexpr const char* kScript = R"sh(
      mkdir -p "$1/bin"
      for tool in chmod curl dirname flock grep head mkdir mv rm sha256sum touch uname wget; do
        path=$(type -P $tool) && ln -sf "$path" "$1/bin"
      done
      [[ -e $1/bin/curl || -e $1/bin/wget ]] || exit 77
      export PATH=$1/bin AGON_CACHE_DIR=$1/cache AGON_MICROMAMBA_RELEASES=$2 no_proxy=127.0.0.1
      set -euo pipefail
      source "$3"
      environment toolchain "$AGON_ROOT/environment.yml")sh";
    return RunProgram({"/bin/bash", "-c", kScript, "install", home_.path(),
                       "http://" + server_.address(), SourcePath("tools/lib/toolchain.sh")});
  }

  TempDir home_;
  std::atomic<bool> tampered_ = false;
  LoopbackSocket server_{SOCK_STREAM, [this](int listener) { Serve(listener); }};
};

TEST_F(ToolchainTest, ADownloadIsUsedOnlyIfItMatchesItsChecksumAndOnlyOnce) {
  tampered_ = true;
  const Ended refused = Install();
  if (refused.status == 77) GTEST_SKIP() << "neither curl nor wget is installed";
  EXPECT_THAT(refused, Exits(1, "does not match its published checksum"));
  EXPECT_FALSE(Exists(home_ / "cache/calls"));

  tampered_ = false;
  EXPECT_THAT(Install(), Exits(0, "downloading micromamba"));
  const Ended again = Install();
  EXPECT_EQ(again.err, "");
  EXPECT_THAT(again.out, HasSubstr("/cache/toolchain-"));
  EXPECT_EQ(ReadFile(home_ / "cache/calls").value(), "created\n");
}

// The linker silently takes the first definition that it finds in a static library.
TEST(Build, NoFunctionIsDefinedInTwoLibraries) {
  Words command = {AGON_NM, "--defined-only", "--demangle"};
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(Path(AGON_PROGRAM_DIR) / "../libs")) {
    if (entry.path().extension() == ".a") command.push_back(entry.path());
  }
  std::map<std::string, std::string_view> objects;  // By function.
  std::string_view object;
  const Ended symbols = RunProgram(command);
  for (const std::string_view line : absl::StrSplit(symbols.out, '\n')) {
    if (line.ends_with(".o:")) object = line;
    const size_t type = line.find(" T agon::");
    if (type == std::string_view::npos) continue;
    // A constructor has several symbols in its one object file.
    EXPECT_EQ(objects.emplace(line.substr(type), object).first->second.data(), object.data())
        << line;
  }
  EXPECT_GT(objects.size(), 100) << symbols.err;
}

}  // namespace
}  // namespace agon

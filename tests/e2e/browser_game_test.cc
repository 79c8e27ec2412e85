// agon play --browser, in Chromium.

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/ascii.h"
#include "tests/e2e/model_fixture.h"
#include "tests/support/chromium.h"

namespace agon {
namespace {

// One tab, driven through the DevTools protocol on a socket.
class Tab {
 public:
  Tab() {
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()), 0);
    const Words shell = {"/bin/sh", "-c", R"(exec "$@" --remote-debugging-pipe 3<&0 4>&0)", "sh"};
    browser_ =
        ChildProcess::Start(shell + ChromiumCommand(profile_.path()), {.input = ends_[1]}).value();
    close(ends_[1]);
    const Json target = Call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ =
        Call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
  }
  ~Tab() {
    close(ends_[0]);
    browser_->Wait(absl::Seconds(30));
  }

  void Open(const std::string& address) { Call("Page.navigate", {{"url", address}}); }

  // The expression's value as text, or nothing if it throws.
  std::string Evaluate(const std::string& expression) {
    return Call("Runtime.evaluate", {{"expression", "String(" + expression + ")"}})["result"].value(
        "value", "");
  }

  void Click(const std::string& selector) {
    ASSERT_EQ(Evaluate("document.querySelector('" + selector +
                       "').dispatchEvent(new MouseEvent('click'))"),
              "true")
        << selector;
  }

  bool Shows(const std::string& id, const std::string& text) {
    return Eventually([&] {
      return absl::StrContains(Evaluate("document.getElementById('" + id + "').textContent"), text);
    });
  }

  std::string Stones() {
    return Evaluate("document.querySelectorAll('.cell:not([data-mark=\".\"])').length");
  }

 private:
  Json Call(const std::string& method, const Json& parameters) {
    Json request = {{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request["sessionId"] = session_;
    const std::string text = request.dump();
    EXPECT_GT(send(ends_[0], text.c_str(), text.size() + 1, MSG_NOSIGNAL), 0);
    while (true) {
      std::string message;
      for (char c = 0; read(ends_[0], &c, 1) == 1 && c != '\0';) message += c;
      const Json answer = Json::parse(message);
      if (answer.value("id", 0) == calls_)
        return answer.value("result", Json{{"result", Json::object()}});
    }
  }

  TempDir profile_;
  std::array<int, 2> ends_{};
  std::unique_ptr<ChildProcess> browser_;
  std::string session_;
  int calls_ = 0;
};

class BrowserGameTest : public ModelsTest {
 protected:
  void SetUp() override {
    if (!Exists(kChromium)) GTEST_SKIP() << "it needs " << kChromium;
  }

  // Gives the page's address.
  std::string Serve(const std::string& game) {
    server_ = std::make_unique<Program>(
        Command({"play", ModelFile(game), "--browser", "--simulations=8"}));
    EXPECT_TRUE(Eventually([&] { return server_->out().ends_with('\n'); }));
    return std::string(absl::StripAsciiWhitespace(server_->out()));
  }

  std::unique_ptr<Program> server_;
};

TEST_F(BrowserGameTest, ClicksPlayEachKindOfBoard) {
  Tab tab;
  for (const auto& [game, clicks, move] : {std::tuple("go(size=5)", Words{"C2"}, "C2 "),
                                           {"hex", {"b3"}, "b3 "},
                                           {"connect_four", {"5"}, "5 "},
                                           {"breakthrough", {"b2", "c3"}, "b2c3 "}}) {
    tab.Open(Serve(game));
    ASSERT_TRUE(tab.Shows("remark", "Your move")) << game;
    EXPECT_EQ(tab.Evaluate("document.querySelectorAll('.side').length"),
              game == std::string("hex") ? "4" : "0");
    const std::string before = tab.Stones();
    for (const std::string& cell : clicks) tab.Click("[data-name=\"" + cell + "\"]");
    EXPECT_TRUE(tab.Shows("history", move)) << game;
    tab.Click("#hint");
    EXPECT_TRUE(tab.Shows("remark", "would play"));
    tab.Click("#undo");
    EXPECT_TRUE(tab.Shows("remark", "Your move"));
    EXPECT_EQ(tab.Stones(), before);
    tab.Click("#undo");
    EXPECT_TRUE(tab.Shows("remark", "no move to take back"));
  }
  server_->process().Signal(SIGINT);
  EXPECT_EQ(server_->Wait().status, 0);
}

TEST_F(BrowserGameTest, WithoutTheSecretNothingCanBeSeenOrDone) {
  const std::string address = Serve("tic_tac_toe");
  Tab tab;
  tab.Open(address.substr(0, address.size() - 1));
  EXPECT_TRUE(tab.Shows("remark", "whole address"));
  tab.Evaluate(
      "fetch('move', {method: 'POST', body: 'a1'}).then((r) => "
      "document.getElementById('remark').append(r.status))");
  EXPECT_TRUE(tab.Shows("remark", "403"));
  tab.Open("about:blank");
  tab.Open(address);
  ASSERT_TRUE(tab.Shows("remark", "Your move"));
  EXPECT_EQ(tab.Stones(), "0");
}

}  // namespace
}  // namespace agon

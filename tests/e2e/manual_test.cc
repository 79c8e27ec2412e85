// The manual, the presets' names and shell completion, against the programs themselves.

#include <regex>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/cli_fixture.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

using Names = std::set<std::string>;
using testing::Contains;
using testing::HasSubstr;

// What the pattern's first group matches.
Names Find(const std::string& text, const char* pattern) {
  const std::regex expression(pattern, std::regex::multiline);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

Names Flags(const std::string& text) {
  Names flags = Find(text, "(--[a-z][a-z0-9-]*)");
  flags.erase("--help");
  return flags;
}

std::string Page(const std::string& name) { return ReadFile(SourcePath("docs/" + name)).value(); }

class ManualTest : public CliTest {
 protected:
  Names Commands() const { return Find(Output({"--help"}), "^  ([a-z][a-z-]*) "); }

  // What bash offers after `line`.
  static Words Complete(const std::string& line) {
    const std::string script =
        absl::StrCat("source <(agon completion bash); COMP_WORDS=(", line,
                     R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _agon; echo "${COMPREPLY[@]}")");
    const std::string path = "PATH=" AGON_PROGRAM_DIR ":/usr/bin:/bin";
    const Ended ended = RunProgram({"/usr/bin/env", path, "bash", "-c", script});
    EXPECT_THAT(ended.err, IsEmpty());
    return absl::StrSplit(ended.out, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  }
};

TEST_F(ManualTest, TheCommandReferenceHasExactlyTheCommandsAndFlagsOfHelp) {
  const std::string page = Page("commands.md");
  EXPECT_EQ(Find(page, R"(^\| `([a-z][a-z-]*)[^`]*` \| [A-Z\[](?:[^|]|\\\|)*\|$)"), Commands());
  std::string help = Output({"--help"});
  for (const std::string& command : Commands()) help += Output({command, "--help"});
  EXPECT_EQ(Flags(page), Flags(help));
}

TEST_F(ManualTest, EveryFlagOfADaemonIsDescribed) {
  const Names described = Flags(Page("operations.md") + Page("access.md") + Page("monitoring.md"));
  for (const char* daemon :
       {"agon-coordinator", "agon-learner", "agon-replay-store", "agon-self-play-worker"}) {
    const Names flags = Flags(RunProgram({daemon, "--help"}).out);
    EXPECT_THAT(flags, Contains("--listen"));
    EXPECT_THAT(flags, testing::IsSubsetOf(described));
    EXPECT_THAT(RunProgram({daemon, "--version"}).out, HasSubstr(absl::StrCat(daemon, " ")));
  }
}

TEST_F(ManualTest, EveryLinkLeadsToAFileAndAHeading) {
  std::vector<Path> pages = Entries(SourcePath("docs"));
  pages.push_back(SourcePath("README.md"));
  pages.push_back(SourcePath("CHANGELOG.md"));
  for (const Path& page : pages) {
    if (page.extension() != ".md") continue;
    for (const std::string& link : Find(ReadFile(page).value(), R"(\]\(([^): ]+)\))")) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(link, '#');
      const Path target = parts.first.empty() ? page : page.parent_path() / parts.first;
      ASSERT_TRUE(Exists(target)) << page << " links to " << link;
      if (parts.second.empty()) continue;
      Names anchors;
      for (std::string heading : Find(ReadFile(target).value(), "^#+ (.*)$")) {
        std::ranges::replace(heading, ' ', '-');
        std::erase_if(heading, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; });
        anchors.insert(absl::AsciiStrToLower(heading));
      }
      EXPECT_THAT(anchors, Contains(parts.second)) << page;
    }
  }
}

TEST_F(ManualTest, APresetIsFoundByItsName) {
  EXPECT_THAT(Output({"presets"}), AllOf(HasSubstr("\ngo\n"), HasSubstr("\nsmoke/go\n")));
  EXPECT_EQ(Output({"check", "smoke/go"}), Output({"check", SourcePath("configs/smoke/go.yaml")}));
  EXPECT_THAT(Agon({"check", "conect_four"}), Exits(2, "did you mean \"connect_four\""));
  // A file of that name comes first, but a folder, such as a run's, does not.
  ASSERT_OK(ReplaceFile(data_ / "go", "alphazero: {game: othello}"));
  ASSERT_OK(CreateDirectories(data_ / "othello"));
  for (const char* name : {"go", "othello"}) {
    const Ended ended = RunProgram(
        {"/usr/bin/env", "-C", data_.path(), Path(AGON_PROGRAM_DIR) / "agon", "check", name});
    EXPECT_THAT(ended.out, HasSubstr("othello"));
  }
}

TEST_F(ManualTest, BashCompletesCommandsFlagsPresetsAndRuns) {
  const Words commands = Complete("agon ''");
  EXPECT_EQ(Names(commands.begin(), commands.end()), Commands());
  EXPECT_EQ(Complete("agon train --ru"), Words{"--run-id"});
  EXPECT_EQ(Complete("agon status --plugin-d"), Words{"--plugin-dir"});
  EXPECT_EQ(Complete("agon train tic"), Words{"tic_tac_toe"});
  ASSERT_OK(CreateDirectories(data_ / "mine"));
  ASSERT_OK(CreateDirectories(data_ / "m$(echo oops >&2)"));
  EXPECT_EQ(Complete("agon --data-dir " + data_.path().string() + " resume m"), Words{"mine"});
}

}  // namespace
}  // namespace agon

#include "tests/e2e/cli_fixture.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/sha256.h"
#include "tests/support/temp_dir.h"

namespace agon {
namespace {

// 0 for a process that has ended.
pid_t ParentOf(pid_t pid) {
  const std::string stat = ReadFile(absl::StrCat("/proc/", pid, "/stat")).value_or(") Z");
  char state = 'Z';
  pid_t parent = 0;
  std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
  return state == 'Z' ? 0 : parent;
}

}  // namespace

std::vector<Json> JsonLines(const std::string& text) {
  std::vector<Json> values;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    values.push_back(Json::parse(line));
  }
  return values;
}

std::multimap<std::string, pid_t> ChildrenOf(pid_t parent) {
  std::multimap<std::string, pid_t> children;
  for (const Path& entry : Entries("/proc")) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry.filename().native(), &pid) || ParentOf(pid) != parent) continue;
    std::error_code error;
    children.emplace(std::filesystem::read_symlink(entry / "exe", error).filename(), pid);
  }
  return children;
}

bool IsAlive(pid_t pid) { return ParentOf(pid) != 0; }

Words CliTest::Command(Words words) const {
  words.insert(words.begin(), {"agon", "--data-dir", data_.path()});
  return words;
}

std::string CliTest::Output(const Words& words, const std::string& input) const {
  const Ended ended = Agon(words, input);
  EXPECT_THAT(ended, Exits(0, "")) << words[0];
  return ended.out;
}

Words CliTest::Train(const std::string& run_id, const Words& overrides, const std::string& config) {
  Words words = {"train", SourcePath("configs/smoke/" + config + ".yaml"), "--run-id", run_id};
  for (const std::string& assignment : overrides) words.insert(words.end(), {"--set", assignment});
  return words;
}

int CliTest::Stages(const std::string& run_id) const {
  return static_cast<int>(
      std::ranges::count(ReadFile(data_ / run_id / "metrics.jsonl").value_or(""), '\n'));
}

std::map<std::string, std::string> CliTest::Checkpoints(const std::string& run_id) const {
  std::map<std::string, std::string> hashes;
  const Path folder = data_ / run_id / "checkpoints";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const Path& file = entry.path();
    if (is_directory(file)) continue;
    hashes[file.lexically_relative(folder)] = Sha256::Of(ReadFile(file).value());
  }
  EXPECT_THAT(hashes, Not(IsEmpty()));
  return hashes;
}

}  // namespace agon

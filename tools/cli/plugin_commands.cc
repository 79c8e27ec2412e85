// new-game and build.

#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "absl/strings/str_replace.h"
#include "base/installation.h"
#include "games/registry.h"
#include "plugins/loader.h"
#include "tools/cli/cli.h"

namespace agon {
namespace {

// Stands for the name in the templates' files and their names.
constexpr const char* kPlaceholder = "my_game";

struct NewGameArgs {
  std::string name;
  bool world = false;
  bool hidden = false;
};

struct BuildArgs {
  std::string folder;
};

absl::Status NewGame(const Globals& /*globals*/, const NewGameArgs& args) {
  AGON_RETURN_IF_ERROR(CheckGameName(args.name));
  if (std::ranges::count(GameNames(), args.name) > 0) {
    return absl::InvalidArgumentError("there is a game called " + args.name + " already");
  }
  if (Exists(args.name)) return absl::AlreadyExistsError(args.name + " exists already");
  if (args.world && args.hidden)
    return absl::InvalidArgumentError("--world cannot go with --hidden");
  const char* with_turns = args.hidden ? "hidden" : "board";
  const Path source = SharedFolder() / "examples/templates" / (args.world ? "world" : with_turns);
  if (!Exists(source)) return FileError(ENOENT, source);
  const auto named = [&](std::string_view text) {
    return absl::StrReplaceAll(text, {{kPlaceholder, args.name}});
  };
  AGON_RETURN_IF_ERROR(CreateDirectories(args.name));
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> files, ListDirectory(source));
  for (const Path& file : files) {
    if (is_directory(file)) continue;
    AGON_ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
    AGON_RETURN_IF_ERROR(
        ReplaceFile(Path(args.name) / named(file.filename().native()), named(text)));
  }
  std::cout << named(
      "The rules are in my_game/my_game.cc. To try them:\n"
      "  agon build my_game\n"
      "  export AGON_PLUGIN_DIR=$PWD/my_game/build\n"
      "  agon rules my_game check\n"
      "  agon train my_game/my_game.yaml\n");
  return absl::OkStatus();
}

absl::Status Build(const Globals& /*globals*/, const BuildArgs& args) {
  if (!Exists(Path(args.folder) / "CMakeLists.txt")) {
    return absl::InvalidArgumentError(args.folder + " has no CMakeLists.txt");
  }
  const Path script = SharedFolder() / "tools/build-project";
  execl(script.c_str(), script.c_str(), InstallPrefix().c_str(), args.folder.c_str(), nullptr);
  return FileError(errno, script);
}

}  // namespace

void AddPluginCommands(Cli& cli) {
  auto [new_game, args] =
      cli.Add("new-game", "Write a working plug-in to start from, in the folder NAME", NewGame,
              /*loads_plugins=*/false);
  new_game.Text("NAME", args.name, "The game's name, of a-z 0-9 _");
  new_game.Flag("--world", args.world, "A simultaneous-move world, and not a board game");
  new_game.Flag("--hidden", args.hidden, "A card game with hidden information");

  auto [build, build_args] =
      cli.Add("build", "Build a project that uses Agon, with the pinned compiler", Build,
              /*loads_plugins=*/false);
  build.Text("DIR", build_args.folder, "The project's folder. What is built goes to DIR/build");
}

}  // namespace agon

#include "plugins/loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <list>

#include "absl/strings/ascii.h"
#include "agon/plugin.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "games/registry.h"
#include "games/rule_options.h"
#include "plugins/python/hosted_games.h"
#include "plugins/watched.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr size_t kLongestName = 40;

absl::StatusOr<AnyGame> MakeGame(const Registry::GameMaker& make, RuleOptions& options,
                                 const char* plugin) {
  const WatchedCall call(plugin);
  std::unique_ptr<Game> game = make(options);
  AGON_ASSIGN_OR_RETURN(const std::string spec, options.Finish());
  AGON_RETURN_IF_ERROR(Require(game != nullptr && game->info().spec == spec,
                               "it must make a game whose spec is " + spec));
  return Watched(std::move(game), plugin);
}

absl::StatusOr<AnyGame> MakeWorld(const Registry::WorldMakerWithOptions& make, RuleOptions& options,
                                  const char* plugin) {
  const WatchedCall call(plugin);
  std::unique_ptr<World> world = make(options);
  AGON_RETURN_IF_ERROR(options.Finish().status());
  AGON_RETURN_IF_ERROR(Require(world != nullptr && world->info().family == options.game(),
                               "it must make a world whose family is " + options.game()));
  return Watched(std::move(world), plugin);
}

// Registers one plug-in's games, so that their faults become errors that name it.
class PluginRegistry final : public Registry {
 public:
  explicit PluginRegistry(const char* plugin) : plugin_(plugin) {}

  void AddGame(const std::string& name, GameMaker make) override {
    Add(name, std::bind_front(MakeGame, std::move(make)));
  }

  void AddWorld(const std::string& name, WorldMakerWithOptions make) override {
    Add(name, std::bind_front(MakeWorld, std::move(make)));
  }

  const absl::Status& status() const { return status_; }

 private:
  using Maker = std::function<absl::StatusOr<AnyGame>(RuleOptions&, const char* plugin)>;

  void Add(const std::string& name, const Maker& make) {
    status_.Update(CheckGameName(name));
    if (!status_.ok()) return;
    status_ = RegisterGame(name, [make, plugin = plugin_](RuleOptions& options) {
      return Annotate(CatchExceptions([&] { return make(options, plugin); }), plugin);
    });
  }

  const char* plugin_;
  absl::Status status_;
};

// The library stays loaded, since games may be in use until the process ends.
absl::Status LoadLibrary(const Path& file) {
  static auto* const kNames = new std::list<std::string>;
  const char* name = kNames->emplace_back("plug-in " + file.filename().string()).c_str();
  const WatchedCall call(name);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::InvalidArgumentError(dlerror());
  const auto interface = reinterpret_cast<int (*)()>(dlsym(library, "AgonPluginInterface"));
  if (interface != nullptr && interface() != kPluginInterface) {
    return absl::InvalidArgumentError(
        absl::StrCat("it was built for interface version ", interface(), ", but this Agon has ",
                     kPluginInterface, "; build it again with agon build"));
  }
  const auto add_games = reinterpret_cast<void (*)(Registry&)>(dlsym(library, "AgonRegister"));
  if (interface == nullptr || add_games == nullptr) {
    return absl::InvalidArgumentError("it does not use AGON_PLUGIN");
  }
  PluginRegistry registry(name);
  return CatchExceptions([&] {
    add_games(registry);
    return registry.status();
  });
}

bool IsLibrary(const Path& file) { return file.extension() == ".so"; }
// Other Python files in the folder may be anything, and are never run unasked.
bool IsPythonPlugin(const Path& file) { return file.native().ends_with(".agon.py"); }
bool IsPlugin(const Path& file) { return IsLibrary(file) || IsPythonPlugin(file); }

absl::Status LoadPythonPlugin(const Path& file, const python::HostOptions& options) {
  AGON_ASSIGN_OR_RETURN(const python::HostedFile hosted, python::HostInProcesses(file, options));
  return python::RegisterHostedGames(hosted.description, hosted.host, /*yields=*/false);
}

}  // namespace

absl::Status LoadPlugins(const Path& folder, const python::HostOptions& python) {
  if (folder.empty()) return absl::OkStatus();
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
    return absl::InvalidArgumentError("there is no folder of plug-ins at " + folder.string());
  }
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> files, ListDirectory(folder));
  if (std::ranges::none_of(files, IsPlugin) && Exists(folder / "CMakeLists.txt")) {
    spdlog::warn("{0} holds a plug-in's source; after agon build, its folder is {1}",
                 folder.string(), (folder / "build").string());
  }
  for (const Path& file : files) {
    if (!IsPlugin(file)) continue;
    const absl::Status status =
        IsLibrary(file) ? LoadLibrary(file) : LoadPythonPlugin(file, python);
    if (!status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot load the plug-in ", file.string(), ": ", status.message()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckGameName(const std::string& name) {
  const auto allowed = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
  };
  if (!absl::ascii_islower(name[0]) || name.size() > kLongestName ||
      !std::ranges::all_of(name, allowed)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(name), " is not a name for a game; use 1 to ", kLongestName,
                     " of a-z 0-9 _ and start with a letter"));
  }
  return absl::OkStatus();
}

}  // namespace agon

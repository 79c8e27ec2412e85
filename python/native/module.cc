// The module agon._core. Users meet only the Python that wraps it.

#include "absl/log/initialize.h"
#include "base/child_process.h"
#include "base/installation.h"
#include "client/client_options.h"
#include "python/native/calls.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace agon::python {
namespace {

// What is not given comes from the environment, as for the agon program.
ClientOptions OptionsOf(const std::vector<std::string>& flags) {
  ClientOptions options;
  CommandLine command_line("agon", "");
  options.AddTo(command_line.root());
  std::vector<const char*> words = {"agon"};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  if (command_line.Parse(static_cast<int>(words.size()), words.data())) {
    Raise(absl::InvalidArgumentError("the place of the runs cannot be used"));
  }
  return options;
}

void BindModule(nb::module_& module) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("agon"));
  spdlog::set_pattern("%v");
  absl::InitializeLog();  // Or gRPC would print its chatter.
  // A program may end while it still holds games and players.
  nb::set_leak_warnings(false);

  module.def("set_install_prefix", [](const std::string& prefix) { SetInstallPrefix(prefix); });
  module.def("set_child_variable", SetChildVariable);
  nb::class_<ClientOptions>(module, "Client")
      .def(nb::new_(&OptionsOf))
      .def_rw("data_dir", &ClientOptions::data_dir)
      .def_rw("coordinator", &ClientOptions::coordinator);
  BindGames(module);
  BindWorlds(module);
  BindPolicies(module);
  BindPlayers(module);
  BindRuns(module);
}

}  // namespace
}  // namespace agon::python

NB_MODULE(_core, module) { agon::python::BindModule(module); }  // NOLINT: nanobind's own code.

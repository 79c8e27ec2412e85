#pragma once

// Crossing between Python and Agon: the GIL, errors and interruptions.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "absl/functional/function_ref.h"
#include "base/json.h"
#include "base/status.h"
#include "client/following.h"

namespace agon::python {

namespace nb = nanobind;

// Each defines its part of the module. python/agon/_core.pyi lists the result.
void BindGames(nb::module_& module);
void BindWorlds(nb::module_& module);
void BindPolicies(nb::module_& module);
void BindPlayers(nb::module_& module);
void BindRuns(nb::module_& module);

// These need the GIL. An error becomes one of agon's exceptions, unless CallPython has put another
// aside on this thread, which is then raised instead.
void Raise(const absl::Status& status);

template <typename T>
T Raise(absl::StatusOr<T> result) {
  Raise(result.status());
  return *std::move(result);
}

// Lets other Python threads run during `work`, which returns a Status or a StatusOr.
template <typename Work>
auto WithoutGil(const Work& work) {
  return Raise([&] {
    const nb::gil_scoped_release release;
    return CatchExceptions(work);
  }());
}

// From inside such work: calls `function` with the GIL. If that raises, as on Ctrl-C, the exception
// is put aside, since Agon's code would turn it into a Status. Then this and later calls give
// false.
bool CallPython(absl::FunctionRef<void()> function);

// False after Ctrl-C.
bool MayGoOn();

nb::object ToPython(const Json& json);

// Shows progress on one of agon._progress's displays.
class PythonWatcher final : public RunWatcher {
 public:
  // `display` must outlive it.
  explicit PythonWatcher(nb::handle display) : display_(display) {}

  bool Interrupted() override { return !MayGoOn(); }
  void ShowProgress(double share, const std::string& line, bool advanced) override;
  void ShowNote(const std::string& note) override;
  void EndProgress() override;

 private:
  nb::handle display_;
};

}  // namespace agon::python

#include "python/native/calls.h"

#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace agon::python {
namespace {

thread_local std::exception_ptr put_aside;  // NOLINT(bugprone-throw-keyword-missing)

const char* ExceptionFor(const absl::Status& status) {
  if (absl::IsInvalidArgument(status)) return "InputError";
  if (absl::IsNotFound(status)) return "NotFoundError";
  return absl::IsResourceExhausted(status) ? "TooLargeError" : "AgonError";
}

}  // namespace

void Raise(const absl::Status& status) {
  if (put_aside) std::rethrow_exception(std::exchange(put_aside, nullptr));
  if (status.ok()) return;
  const nb::object type = nb::module_::import_("agon._errors").attr(ExceptionFor(status));
  const std::string message = absl::StrReplaceAll(ToUtf8(status.message()),
                                                  {{"A plug-in's game needs --plugin-dir",
                                                    "A game of your own must first be made in this "
                                                    "process, or loaded with agon.load_plugins"}});
  PyErr_SetObject(type.ptr(), nb::cast(message).ptr());
  throw nb::python_error();
}

bool CallPython(absl::FunctionRef<void()> function) {
  if (put_aside) return false;
  const nb::gil_scoped_acquire acquire;
  try {
    function();
    return true;
  } catch (const nb::python_error&) {
    put_aside = std::current_exception();
    return false;
  }
}

bool MayGoOn() {
  return CallPython([] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

nb::object ToPython(const Json& json) {
  return nb::module_::import_("json").attr("loads")(Dump(json));
}

void PythonWatcher::ShowProgress(double share, const std::string& line, bool advanced) {
  CallPython([&] { display_.attr("progress")(share, line, advanced); });
}

void PythonWatcher::ShowNote(const std::string& note) {
  CallPython([&] { display_.attr("note")(ToUtf8(note)); });
}

void PythonWatcher::EndProgress() {
  CallPython([&] { display_.attr("end")(); });
}

}  // namespace agon::python

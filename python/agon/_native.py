"""The way to the package's C++ half, which is loaded when it is first needed."""

import contextlib
import functools
import os
import sys
from typing import TYPE_CHECKING, TypedDict

import _agon_launcher
from agon._errors import AgonError, InputError

if TYPE_CHECKING:
    from agon import _core as core
else:

    class _LazyCore:
        def __getattr__(self, name: str) -> object:
            return getattr(_load(), name)

    core = _LazyCore()

__all__ = ["PathLike", "Place", "client_for", "core", "require_libtorch"]

PathLike = str | os.PathLike[str]


@functools.cache
def _load() -> object:
    from agon import _core

    _core.set_install_prefix(str(_agon_launcher.PREFIX))
    _core.set_child_variable("AGON_PYTHON", sys.executable)
    # Only daemons need it, and require_libtorch is called before they start.
    with contextlib.suppress(LookupError):
        _core.set_child_variable("LD_LIBRARY_PATH", _agon_launcher.library_path())
    return _core


def require_libtorch() -> None:
    try:
        _agon_launcher.find_libtorch()
    except LookupError as error:
        raise AgonError(str(error)) from None


class Place(TypedDict, total=False):
    """Where runs are. Each key is a flag of the `agon` command, and has that flag's default."""

    data_dir: PathLike | None
    coordinator: str | None
    token_file: PathLike | None
    tls_ca: PathLike | None


def client_for(place: Place) -> "core.Client":
    if unknown := place.keys() - Place.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {key: str(value) for key, value in place.items() if value is not None}
    if "data_dir" in given and given.get("coordinator"):
        raise InputError("give data_dir for local runs or coordinator for a cluster's, not both")
    flags = [word for key, value in given.items() for word in ("--" + key.replace("_", "-"), value)]
    client = core.Client(flags)
    if "data_dir" in given:
        client.coordinator = ""
    # The working directory may change while a Run is held.
    client.data_dir = os.path.abspath(client.data_dir)  # noqa: PTH100, since links stay links.
    return client

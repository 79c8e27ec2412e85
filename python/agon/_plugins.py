"""Loading folders of plug-ins into this process."""

import ctypes
import functools
import os
import sys
import tempfile
from pathlib import Path

from agon._native import PathLike, core

SYSTEM_CXX_LIBRARY = "libstdc++.so.6"
# The wheel's own, newer one. tools/lib/isolate_libraries.py gives it a name of the same length.
OWN_CXX_LIBRARY = "libagon++.so.6"

# Those that this process has loaded. Its local daemons load them too.
plugin_folders: list[str] = []
_copies: list[tempfile.TemporaryDirectory[str]] = []


def load_plugins(folder: PathLike) -> None:
    """Loads a folder's plug-ins, as `--plugin-dir` does. Their code runs with your rights."""
    path = Path(folder).resolve()
    if str(path) not in plugin_folders:
        too_new = any(map(_needs_newer_cxx_library, path.glob("*.so")))
        core.load_plugins(str(_relinked_copy(path) if too_new else path), sys.executable)
        plugin_folders.append(str(path))


@functools.cache
def load_plugins_of_environment() -> None:
    folders = os.environ.get("AGON_PLUGIN_DIR", "")
    for folder in [folders] if Path(folders).exists() else folders.split(":"):
        if folder:
            load_plugins(folder)


def _needs_newer_cxx_library(plugin: Path) -> bool:
    """Agon's compiler is newer than most systems' C++ library, which Python has loaded already."""
    try:
        ctypes.CDLL(str(plugin))
    except OSError as error:
        return f"{SYSTEM_CXX_LIBRARY}: version" in str(error)
    return False


def _relinked_copy(folder: Path) -> Path:
    """Its plug-ins take from the wheel's C++ library whatever the system's lacks."""
    ctypes.CDLL(SYSTEM_CXX_LIBRARY, ctypes.RTLD_GLOBAL)
    _copies.append(tempfile.TemporaryDirectory(prefix="agon-plugins-"))
    copy = Path(_copies[-1].name)
    for file in folder.iterdir():
        if file.suffix == ".so":
            relinked = file.read_bytes().replace(
                SYSTEM_CXX_LIBRARY.encode(), OWN_CXX_LIBRARY.encode()
            )
            (copy / file.name).write_bytes(relinked)
        else:
            (copy / file.name).symlink_to(file)
    return copy

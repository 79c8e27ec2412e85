"""The commands on PATH. Each finds PyTorch's libraries, and then becomes the real program.

It stands beside the package agon, so that a command does not wait for that package's imports.
"""

import importlib.util
import os
import runpy
import signal
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).parent / "agon"


def find_libtorch() -> Path:
    """The folder of LibTorch, which only fits programs that were built for its version."""
    wanted = (PREFIX / "share/agon/torch-version").read_text().strip()
    # Importing torch would take seconds.
    package = importlib.util.find_spec("torch")
    if package is None or package.origin is None:
        found = "none is installed"
    elif not Path(package.origin).with_name("version.py").exists():
        found = f"Python finds {package.origin}, which is not PyTorch"
    else:
        folder = Path(package.origin).parent
        version = runpy.run_path(str(folder / "version.py"))["__version__"]
        if version.partition("+")[0] == wanted:
            return folder / "lib"
        found = f"{folder} is PyTorch {version}"
    raise LookupError(
        f"this Agon needs PyTorch {wanted}, but {found}. To install it:\n"
        f"  {sys.executable} -m pip install torch=={wanted}"
    )


def library_path() -> str:
    """The LD_LIBRARY_PATH with which programs load it."""
    return ":".join(filter(None, [str(find_libtorch()), os.environ.get("LD_LIBRARY_PATH")]))


def use_libtorch() -> None:
    """Has programs that start from now on load it, and with them the daemons of a local run."""
    try:
        os.environ["LD_LIBRARY_PATH"] = library_path()
    except LookupError as error:
        sys.exit(f"agon: {error}")


def become(name: str) -> NoReturn:
    use_libtorch()
    os.environ.setdefault("AGON_PYTHON", sys.executable)
    # Python ignores these, and so would the program.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = str(PREFIX / "bin" / name)
    os.execv(program, [program, *sys.argv[1:]])


def cli() -> NoReturn:
    become("agon")


def coordinator() -> NoReturn:
    become("agon-coordinator")


def learner() -> NoReturn:
    become("agon-learner")


def replay_store() -> NoReturn:
    become("agon-replay-store")


def self_play_worker() -> NoReturn:
    become("agon-self-play-worker")
